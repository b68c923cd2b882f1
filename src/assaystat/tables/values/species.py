"""Tells several species from several spellings of one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from assaystat.tables.spelling import tidy
from assaystat.tables.values.organisms import coded_organism, genus_of, is_microbe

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
# Salmonella enterica subsp. enterica serovar Derby is Salmonella Derby.
_BEFORE_SEROVAR = re.compile(
    r"\b(?:(?i:(?:enterica (?:su?b?sp\.? enterica )?)?ser(?:ovar|otype|\.) )|enterica (?=[A-Z]))"
)
_INITIAL = re.compile(r"^[Ss]\W+")
_TWO_WORDS = re.compile(r"[^\W_]*(?:[\W_]+[^\W_]+)?")


class _Name(NamedTuple):
    genus: str
    epithet: str
    group: str
    cut: bool  # the epithet may be only the start of one


class OrganismName(NamedTuple):
    """In lower case. The `qualifier` is all that follows, such as a strain or `esbl`."""

    genus: str
    epithet: str
    qualifier: str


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
    meant = _in_full(names)
    return [written[meant[name]] for name in names]


def organism_names(labels: Sequence[str]) -> list[OrganismName | None]:
    """Each microbe's name, as fully as the labels give it. Serovars and strains are not pooled."""
    plain = [_BEFORE_SEROVAR.sub("", coded_organism(label) or tidy(label)) for label in labels]
    plain = [
        _INITIAL.sub("Salmonella ", p) if _SALMONELLA.fullmatch(p.lower()) else p for p in plain
    ]
    names = [_parse(label)._replace(group="") for label in plain]
    meant = _in_full(names)
    microbes = {full for full in set(meant.values()) if is_microbe(" ".join(full))}
    return [
        OrganismName(*meant[name][:2], _qualifier(label)) if meant[name] in microbes else None
        for name, label in zip(names, plain, strict=True)
    ]


def kinds_of(organism: str, labels: Sequence[str]) -> list[str]:
    """The labels that may name it too: with a serovar or a qualifier, or by an unclear initial."""
    *names, wanted = organism_names([*labels, organism])
    if wanted is None:
        return []
    if wanted.qualifier in ("complex", "group"):  # it includes the species that it is named for
        wanted = wanted._replace(qualifier="")

    def is_kind(name: OrganismName) -> bool:
        if wanted.epithet in ("", "enterica") and not wanted.qualifier:
            return genus_of(" ".join(name)) == genus_of(" ".join(wanted))
        one_genus = name.genus.startswith(wanted.genus) or wanted.genus.startswith(name.genus)
        narrower = f"{name.qualifier} ".startswith(f"{wanted.qualifier} ".lstrip())
        return one_genus and name.epithet == wanted.epithet and narrower

    return [label for label, name in zip(labels, names, strict=True) if name and is_kind(name)]


def typhoidal_name(label: str) -> str | None:
    """The name of the Salmonella of enteric fever that a serovar or a species stands for."""
    found = _TYPHOIDAL.search((coded_organism(label) or label).lower())
    return f"Salmonella {found[0].title()}" if found else None


def is_host(label: str) -> bool:
    return bool(_HOSTS.fullmatch(label.lower()))


def _parse(label: str) -> _Name:
    genus, epithet, *rest = *(re.findall(r"[^\W_]+", label.lower()) or [label]), "", ""
    group = re.search(r"\bgroup ([a-z])\b", label.lower())
    # Some serovars are as short as a code: Aba is not Abaetetuba.
    coded = (len(epithet) <= 3 and genus != "salmonella") or (label.isupper() and len(genus) == 1)
    # Typhi is not the start of Typhimurium, nor the A of Streptococcus A that of agalactiae.
    whole = len(epithet) == 1 or not epithet.isalpha() or is_microbe(f"{genus[:1]} {epithet}")
    cut = not whole and (coded or (len(label) >= _CUT_AT and not any(rest)))
    epithet = "" if epithet in ("sp", "spp", "species") else epithet
    return _Name(genus, epithet, group[1] if group else "", cut)


def _qualifier(label: str) -> str:
    """Signs stay, since `ESBL+` is not `ESBL-`."""
    rest = _TWO_WORDS.sub("", label.lower(), count=1)
    return " ".join(re.sub(r"[()_]|^[.,]|^ ?- ?(?=\w)|\.$", " ", rest).split())


def _in_full(names: Iterable[_Name]) -> dict[_Name, tuple[str, str, str]]:
    """The genus, epithet and group of the one fuller name that each shortens, or else its own."""
    by_initial = defaultdict(set)
    for name in names:
        by_initial[name.genus[:1]].add(name)
    fuller = {
        name: [each for each in alike if _shortens(name, each)]
        for alike in by_initial.values()
        for name in alike
    }
    meant = {}
    for name, longer in fuller.items():
        fullest = {each[:3] for each in longer if not fuller[each]}
        meant[name] = fullest.pop() if len(fullest) == 1 else name[:3]
    return meant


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
