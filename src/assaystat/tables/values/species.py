"""Tells several species from several spellings of one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from assaystat.tables.values.organisms import coded_organism, is_microbe

# In veterinary files "Species" is the animal's.
_HOSTS = re.compile(
    r"(?:porcine|bovine|ovine|caprine|equine|canine|feline|avian|swine|pig|cattle|cow|sheep|goat"
    r"|horse|dog|cat|chicken|broiler|turkey|poultry|human)s?"
)
_SALMONELLA = re.compile(
    r"salm.*|s\W+(?:enterica|enteritidis|typhi|paratyphi|infantis|derby|dublin|newport|kentucky"
    r"|heidelberg|hadar|virchow|agona|rissen|[14],).*"
)
# A serovar is written with a capital, and a species without.
_SEROVAR = re.compile(r"S\W+[A-Z][a-z]")
# The variant of Paratyphi B that ferments tartrate, or Java, causes no enteric fever.
_TYPHOIDAL = re.compile(
    r"(?<![a-z])(para)?typhi(?![a-z])(?!.*(?:java|l ?\(\+\)|tartrate ?(?:\+|pos)))"
)
# Exports cut names to a fixed width, which is at least this.
_CUT_AT = 20


class _Name(NamedTuple):
    genus: str
    epithet: str
    group: str
    cut: bool  # the epithet may be only the start of one


def distinct_species(labels: Sequence[str]) -> list[str]:
    """One label for each species. `E. coli`, `eco` and `Escherichia coli O157` are one."""
    microbes = [label for label in labels if not is_host(label)]
    first: dict[str, str] = {}
    for label, name in zip(microbes, species_names(microbes), strict=True):
        first.setdefault(name, label)
    return list(first.values())


def species_names(labels: Sequence[str]) -> list[str]:
    """Each label's species, as it is written most fully. A short form that fits two stays apart."""
    salmonella = any(_SALMONELLA.fullmatch(label.lower()) for label in labels)
    plain = [
        "Salmonella"
        if _SALMONELLA.fullmatch(label.lower()) or (salmonella and _SEROVAR.match(label))
        else label
        for label in labels
    ]
    names = [_parse(coded_organism(label) or label) for label in plain]
    written: dict[tuple[str, ...], str] = {}
    for name, label in sorted(zip(names, plain, strict=True), key=lambda pair: len(pair[1]) <= 3):
        written.setdefault(name[:3], _binomial(label, name))
    distinct = set(names)
    fuller = {name: [each for each in distinct if _shortens(name, each)] for name in distinct}
    meant = {}
    for name, longer in fuller.items():
        fullest = {each[:3] for each in longer if not fuller[each]}
        meant[name] = written[fullest.pop() if len(fullest) == 1 else name[:3]]
    return [meant[name] for name in names]


def typhoidal_name(label: str) -> str | None:
    """The name of the Salmonella of enteric fever that a serovar or a species stands for."""
    found = _TYPHOIDAL.search((coded_organism(label) or label).lower())
    return f"Salmonella {found[0].title()}" if found else None


def is_host(label: str) -> bool:
    return bool(_HOSTS.fullmatch(label.lower()))


def _parse(label: str) -> _Name:
    genus, epithet, *rest = *(re.findall(r"[^\W_]+", label.lower()) or [label]), "", ""
    group = re.search(r"\bgroup ([a-z])\b", label.lower())
    coded = len(epithet) <= 3 or (label.isupper() and len(genus) == 1)
    cut = coded or (len(label) >= _CUT_AT and not any(rest))
    epithet = "" if epithet in ("sp", "spp", "species") else epithet
    return _Name(genus, epithet, group[1] if group else "", cut)


def _shortens(short: _Name, full: _Name) -> bool:
    if short[:3] == full[:3] or short.group != full.group or not full.epithet:
        return False
    if not short.epithet:  # a code such as eco
        return len(short.genus) >= 3 and (full.genus[0] + full.epithet).startswith(short.genus)
    if short.epithet == full.epithet:
        return full.genus.startswith(short.genus)
    one_genus = full.genus.startswith(short.genus) or short.genus.startswith(full.genus)
    return one_genus and short.cut and full.epithet.startswith(short.epithet)


def _binomial(label: str, name: _Name) -> str:
    """The label without its strain or serotype."""
    found = re.match(r"[A-Za-z]+\.? [a-z]+(?= )", label)
    plain = name.epithet and not name.group and is_microbe(label)
    return found[0] if found and plain else label
