"""The labels of a column that are one name: `E. coli` and `eco`, or `CIP` and `Ciprofloxacin`.

Whatever is added to a name, such as a serovar, `ESBL` or `(oral)`, makes it another.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from assaystat.tables.spelling import fold, level_key, tidy
from assaystat.tables.values.antimicrobials import (
    antimicrobial,
    are_antimicrobials,
    coded_antimicrobial,
)
from assaystat.tables.values.organisms import coded_organism, is_microbe
from assaystat.tables.values.species import organism_names

type Naming = Callable[[Sequence[str]], Sequence[Hashable]]
type FindNaming = Callable[[Sequence[str]], Naming | None]

TELLING_LABELS = 40  # the first ones, which show what a column holds
_STARTS_WITH_WORD = re.compile(r"[^\W\d]+\b")
# Below a half, since "No growth" and "Mixed flora" stand among organisms.
_ORGANISMS = 0.25
# What the vocabulary of drugs overlooks: brackets, a closing sign and other alphabets.
_BESIDE_DRUG = re.compile(r"[(\[](.*?)[)\]]|([-+*?]+$|[^\0-\u024f]+)")


def naming_of(labels: Sequence[str], *, headed_drug: bool = False) -> Naming | None:
    """What gives each label's name, or None for it, in a column of organisms or of drugs."""
    worded = list(filter(_STARTS_WITH_WORD.match, labels[:TELLING_LABELS]))
    microbes = sum(is_microbe(label) or bool(coded_organism(label)) for label in worded)
    if microbes > _ORGANISMS * len(worded):
        return organism_names
    # Wards and countries have codes such as PEN and NOR too, so codes alone show nothing.
    in_full = (antimicrobial(label) and not coded_antimicrobial(label) for label in worded)
    return _drug_names if are_antimicrobials(worded) and (headed_drug or any(in_full)) else None


def synonyms(labels: Sequence[str], naming: Naming) -> dict[str, str]:
    """For each label that is another's synonym, the one that writes their name most fully."""
    spellings = defaultdict(list)
    for label, name in zip(labels, naming(labels), strict=True):
        if name:
            spellings[name].append(label)
    return {
        label: fullest
        for own in spellings.values()
        for fullest in [max(own, key=_fullness)]
        for label in own
        if label != fullest
    }


def keys_meant(value: str, labels: Sequence[str], naming: Naming | None) -> set[str]:
    """The `level_key` of each label that a user means by `value`."""
    keys = {level_key(fold(value))}
    if naming:
        *names, wanted = naming([*labels, tidy(value)])
        pairs = zip(labels, names, strict=True)
        keys |= {level_key(fold(label)) for label, name in pairs if name and name == wanted}
    return keys


def _drug_names(labels: Sequence[str]) -> list[Hashable]:
    def name(label: str) -> Hashable:
        agent, added = antimicrobial(label), map("".join, _BESIDE_DRUG.findall(fold(label)))
        return agent and (agent, *(each for each in added if antimicrobial(each) != agent))

    return list(map(name, labels))


def _fullness(label: str) -> tuple[int, bool, bool]:
    return sum(map(str.isalpha, label)), label[0].isupper() and not label.isupper(), " " in label
