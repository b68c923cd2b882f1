"""Cells that list resistance genes and mutations, such as `gyrA_S83F;qnrB19`."""

import re
from collections.abc import Iterable, Sequence

from assaystat.tables.spelling import NO_LABEL

_FINDINGS = r"(?:(?:known|acquired|amr|resistance) )*(?:determinant|gene|marker|mutation|hit)s?"
_NONE = re.compile(
    rf"(?:none|not|nothing|no {_FINDINGS})(?: (?:detected|found|identified))|no {_FINDINGS}"
    r"|none|no|nil|absent|neg(?:ative)?|wild.?type|wt|-+|0|\[\]",
    re.I,
)
_UNSEQUENCED = re.compile(
    r"(?:not |un)(?:yet )?(?:sequenced|analy[sz]ed|tested|typed|done|determined|available|known)"
    r"|no (?:wgs|sequence|genome|assembly|data|result)|(?:qc )?fail(?:ed)?(?: qc)?"
    r"|missing|pending|contaminated|n/?t|\?",
    re.I,
)
# ND may be "not detected" or "not determined".
_BLANK = re.compile(r"|\.|n[./]?d\.?", re.I)
_MUTATION = r"(?:[pc]\.)?(?:[A-Z]|[A-Z][a-z]{2})-?\d+(?:[A-Z*]|[A-Z][a-z]{2})(?![\w-])"
# gyrA, tet(A), sul2, mcr-1, CTX-M-15, 23S_A2075G
_GENE = re.compile(
    rf"[A-Za-z][a-z]{{2}}[A-Z(]|[a-z]{{3}}-?\d|bla|[A-Z]{{3}}(?:-[A-Z])?-\d|(?:\w+_)?{_MUTATION}"
)
_OUTSIDE_BRACKETS = r"(?![^()]*\))"
_PUNCTUATION = re.compile(rf"(?:[;,|+&]| / | and ){_OUTSIDE_BRACKETS}")
_SPACE = re.compile(rf" (?!\(|{_MUTATION}){_OUTSIDE_BRACKETS}")
_SLASH = re.compile(rf"/(?!{_MUTATION}){_OUTSIDE_BRACKETS}")
_WHOLE_HIT = re.compile(r"=(?:COMPLETE|POINT)$")  # as NCBI's Pathogen Detection writes it


def is_blank(cell: str) -> bool:
    return bool(_BLANK.fullmatch(cell))


def says_none(cell: str) -> bool:
    return bool(_NONE.fullmatch(cell.rstrip(".")))


def says_unsequenced(cell: str) -> bool:
    said = cell.lower() in NO_LABEL or _UNSEQUENCED.fullmatch(cell.rstrip("."))
    return bool(cell and said)


def looks_like_gene(name: str) -> bool:
    return bool(_GENE.match(name))


def could_hold_a_gene(text: str) -> bool:
    return bool(_GENE.search(text))


def mostly_genes(names: Iterable[str]) -> bool:
    found = [*map(looks_like_gene, set(names))]
    return 2 * sum(found) > len(found)


def marker_lists(cells: Sequence[str]) -> dict[str, list[str]]:
    """The names in each cell that has any. A name keeps the first of its spellings.

    Names may hold spaces where punctuation divides the lists, and slashes where either does.
    """
    lists = [c for c in cells if not (is_blank(c) or says_none(c) or says_unsequenced(c))]
    separators = (_PUNCTUATION, _SPACE, _SLASH)
    separator = next((each for each in separators if any(map(each.search, lists))), _PUNCTUATION)
    spelled: dict[str, str] = {}
    return {
        cell: [*dict.fromkeys(spelled.setdefault(n.lower(), n) for n in _names(cell, separator))]
        for cell in lists
    }


def _names(cell: str, separator: re.Pattern[str]) -> list[str]:
    names = []
    for piece in separator.split(cell[1:-1] if cell[0] + cell[-1] in ("[]", "{}") else cell):
        parts = _SPACE.split(name := piece.strip(" \"'"))
        names += parts if all(map(looks_like_gene, parts)) else [name]
    return [_WHOLE_HIT.sub("", name) for name in names if name and not says_none(name)]
