"""Whether a name or a code stands for a microbe, going by organisms.txt."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from assaystat.tables.spelling import fold

# A genus that is not listed still shows itself by its ending.
_GENUS = re.compile(r"\w+(?:coccus|bacter|bacterium|bacillus|monas|myces|plasma|ella)")


@lru_cache(maxsize=8192)
def is_microbe(label: str) -> bool:
    """Whether the label is a microbe's name, such as `Klebsiella sp.` or `K. oxytoca`."""
    genus, epithet, *_ = *re.findall(r"[^\W_]+", fold(label)), "", ""
    genera = _vocabulary()[0]
    return (
        genus in genera
        or bool(_GENUS.fullmatch(genus))
        or any(epithet in species and full.startswith(genus) for full, species in genera.items())
    )


def genus_of(label: str) -> str:
    """In lower case, and in full where a code or an initial with its species leaves no doubt."""
    genus, epithet, *_ = *re.findall(r"[^\W_]+", fold(coded_organism(label) or label)), "", ""
    genera = _vocabulary()[0].items()
    fitting = [full for full, species in genera if epithet in species and full.startswith(genus)]
    return fitting[0] if len(fitting) == 1 else genus


def coded_organism(label: str) -> str | None:
    """The name that a WHONET code stands for, or Sensititre's S.AUR if it fits only one."""
    genera, codes = _vocabulary()
    if not (cut := re.fullmatch(r"([A-Z])\.([A-Z]{3,})", label)):
        return codes.get(fold(label))
    fitting = [
        f"{genus.title()} {epithet}"
        for genus, species in genera.items()
        for epithet in species
        if genus.startswith(cut[1].lower()) and epithet.startswith(cut[2].lower())
    ]
    return fitting[0] if len(fitting) == 1 else None


def are_organisms(labels: Iterable[str]) -> bool:
    """Whether most of a column's distinct labels are microbes, by name or by code."""
    distinct = set(map(fold, labels))
    known = sum(is_microbe(label) or bool(coded_organism(label)) for label in distinct)
    return 2 * known > len(distinct)


@cache
def _vocabulary() -> tuple[dict[str, set[str]], dict[str, str]]:
    """The species of each genus, and the name of each code."""
    genera = {}
    codes: dict[str, str] = {}
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            (genus, _, own), *species = (word.partition("=") for word in line.split())
            genera[genus.lower()] = {epithet for epithet, _, _ in species}
            codes |= {own: genus} | {code: f"{genus} {epithet}" for epithet, _, code in species}
    return genera, {code: name for code, name in codes.items() if code}
