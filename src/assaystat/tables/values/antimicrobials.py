"""Which antimicrobial a name or a code stands for, going by antimicrobials.txt."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from assaystat.tables.spelling import fold, tidy, words

# What turns the English, German, French, Spanish and Italian forms of a word into one.
_SPELLING = (
    (r"^acid[eo]?$|(?:in)?s(?:a|ae)ure$|(?:ique|ico?|at[eo]?|[aeo])$|^e(?=s[pt])", ""),
    ("ph", "f"),
    ("h", ""),
    ("y", "i"),
    ("[kz]", "c"),
    ("mf", "nf"),
    (r"(.)\1", r"\1"),
)
# Sensititre cuts a name to this many letters.
_CUT_AT = 6
# Shorter codes are also sexes, calls and states.
_TELLING_CODE = 3
# These codes are also everyday words or short forms, so they tell no more than the short ones.
_ALSO_WORDS = re.compile(
    "ani|bac|cap|cas|cla|cyc|dan|dif|dit|eth|far|fix|flu|fur|gem|ket|las|lin|man|mar|met|min|mon"
    "|nat|net|nov|ori|oxy|par|pos|pri|ret|rib|sal|sol|spc|spe|syn|tel|tem|tim|tip|tri|val|vir"
)


@dataclass(frozen=True)
class Antimicrobial:
    name: str
    drug_class: str


def antimicrobial(label: str) -> Antimicrobial | None:
    """The agent that the label stands for, unless it is unknown or could be several."""
    fitting = candidates(label)
    return next(iter(fitting)) if len(fitting) == 1 else None


def coded_antimicrobial(label: str) -> str | None:
    """The name that a code stands for."""
    agent = antimicrobial(label) if fold(label) in _vocabulary()[1] else None
    return agent.name if agent else None


def same_drug(one: str, other: str) -> bool:
    """An unknown name or an ambiguous code is only itself."""
    return (antimicrobial(one) or words(one)) == (antimicrobial(other) or words(other))


def is_antimicrobial(label: str) -> bool:
    """Whether the label is an agent's name, or a code that is long enough to tell."""
    telling = len(tidy(label)) >= _TELLING_CODE and not _ALSO_WORDS.fullmatch(fold(label))
    return telling and bool(candidates(label))


def are_antimicrobials(labels: Iterable[str]) -> bool:
    """Whether most of a column's distinct labels are agents. `M, F` and `S, I, R` are not."""
    distinct = set(map(fold, labels))
    known = [label for label in distinct if candidates(label)]
    if any(map(is_antimicrobial, known)):
        return 2 * len(known) > len(distinct)
    return sum(len(label) > 1 for label in known) >= 3 and len(known) == len(distinct)


@lru_cache(maxsize=8192)
def candidates(label: str) -> frozenset[Antimicrobial]:
    """Every agent that the label could stand for."""
    names, codes = _vocabulary()
    found = codes.get(fold(label)) or names.get(_key(label)) or codes.get(words(label))
    return frozenset(found or names.get(_key(without_code(label))) or ())


def without_code(label: str) -> str:
    """`Neomycin` for VITEK's `N-Neomycin`. `Co-trimoxazole` and `TMP-SMX` stay whole."""
    names, codes = _vocabulary()
    coded = re.fullmatch(r"([A-Z][A-Z\d]{0,3}) ?[-_:] ?(.+)", label)
    if not coded or _key(label) in names:
        return label
    # Another agent's code before a name makes a combination.
    own = names.get(_key(coded[2]), set())
    return coded[2] if own & codes.get(coded[1].lower(), own) else label


def _key(name: str) -> frozenset[str]:
    """What a name's spellings share, whatever the order of a combination's parts."""
    parts = unicodedata.normalize("NFD", words(name)).encode("ascii", "ignore").decode().split()
    for pattern, replacement in _SPELLING:
        parts = [re.sub(pattern, replacement, part) if part[1:] else part for part in parts]
    return frozenset(parts) - {""}


@cache
def _vocabulary() -> tuple[dict[frozenset[str], set[Antimicrobial]], dict[str, set[Antimicrobial]]]:
    """The agents of each name, and of each code."""
    names, codes, cut = defaultdict(set), defaultdict(set), defaultdict(set)
    drug_class = ""
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            drug_class = line.strip("[]")
        elif line and not line.startswith("#"):
            written, _, coded = line.partition(" |")
            spellings = written.split(", ")
            agent = Antimicrobial(spellings[0], drug_class)
            for name in spellings:
                names[_key(name)].add(agent)
                if name.isalpha():
                    cut[name[:_CUT_AT]].add(agent)
            for code in coded.lower().split():
                codes[code].add(agent)
    return dict(names), {**cut, **codes}
