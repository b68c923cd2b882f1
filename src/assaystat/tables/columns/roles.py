"""What a column is for, going by its header."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import overload

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import parse_number, words


@dataclass(frozen=True, eq=False)
class Role:
    """`patterns` match a header's words in full, the plainest first; `never` rules a header out."""

    option: str
    meaning: str
    patterns: tuple[str, ...] = ()
    never: str = "(?!)"

    def rank(self, header: str) -> int | None:
        """The first pattern that the header fits."""
        return _rank(self, header)

    def best(self, headers: list[str]) -> list[str]:
        """The headers that fit the role most plainly."""
        return list(_best(self, tuple(headers)))

    def first(self, headers: list[str]) -> str | None:
        return next(iter(self.best(headers)), None)


@lru_cache(maxsize=8192)
def _rank(role: Role, header: str) -> int | None:
    text = words(header)
    if re.search(rf"\b(?:{role.never})\b", text):
        return None
    fits = (rank for rank, pattern in enumerate(role.patterns) if re.fullmatch(pattern, text))
    return next(fits, None)


@lru_cache(maxsize=256)
def _best(role: Role, headers: tuple[str, ...]) -> list[str]:
    """Asked again for each of a wide table's drugs."""
    ranks = {header: rank for header in headers if (rank := role.rank(header)) is not None}
    plainest = min(ranks.values(), default=None)
    return [header for header, rank in ranks.items() if rank == plainest]


def containing(word: str) -> str:
    return rf"(?:.* )?(?:{word})(?: .*)?"


_YEAR = "years?|yr|année|annee|año|jahr|jaar|anno|ano"
_SAMPLING = "collection|collected|isolation|sample|sampling|spec|specimen"
_ISOLATES = "isolates|strains"
SIGN_WORDS = "sign|signs|equiv|operator|qualifier|comparator|modifier"
VALUE_WORDS = "mic|mics|cmi|mhk|rslt|result|value|measurement"

TIME = Role(
    "time",
    "the time",
    (
        rf"(?:(?:data|{_SAMPLING}) )?(?:{_YEAR})|year (?:of )?(?:data|{_SAMPLING})",
        rf"(?:{_SAMPLING}) date|date (?:of )?(?:{_SAMPLING})",
        "date|date (?:and )?time|datetime",
        containing(f"{_YEAR}|date|datum|fecha"),
        r"(?!birth)\w+year|(?!geburts|geboorte|födelse)\w+(?:datum|jahr)",
        "time|period|quarter|month",
    ),
    never="birth|born|dob|naissance|nacimiento|age|old|standard|version|expiry|publication|create|created|updated",
)
COUNT = Role(
    "count",
    "the counts",
    (
        rf"counts?|freq|frequency|(?:n|no|num|number|count) (?:of )?(?:{_ISOLATES})|isolate count",
        rf"n|number|{_ISOLATES}",
    ),
)
LOWEST = Role(
    "lowest",
    "the lowest dilution tested",
    ("lowest(?: dilution| concentration)?(?: tested)?|(?:min|minimum) tested|panel (?:min|low)",),
)
HIGHEST = Role(
    "highest",
    "the highest dilution tested",
    ("highest(?: dilution| concentration)?(?: tested)?|(?:max|maximum) tested|panel (?:max|high)",),
)
MIC = Role(
    "mic",
    "the MICs",
    (
        "(?:mics?|cmi|mhk)(?: value| result)?(?: [mµu]c?g m?l)?|minimum inhibitory concentration",
        containing("mic|cmi|mhk|rslt"),
        "(?:measurement|result) value",
        "measurement|result|value|dilution",
    ),
    never=f"{SIGN_WORDS}|units?|method|interpretation|interp|sir|date|50|90|breakpoint|range",
)
SIGN = Role("sign", "the signs", (containing(SIGN_WORDS),))
DRUG = Role(
    "drug",
    "the drug",
    (
        "(?:drug|antibiotic|antimicrobial)s?(?: agent)?(?: ?name)?|agent",
        "(?:drug|antibiotic) ?code",
    ),
)
ZONE = Role(
    "zone", "the zones", (containing("zones?|diameter|mm|dis[ck] diffusion|[nefsdtba]d\\d+"),)
)
POTENCY = Role(
    "potency", "the disk potency", (r"(?:dis[ck] ?)?(?:potency|content|load)(?: [µu]g| mcg)?",)
)
UNIT = Role(
    "unit",
    "the unit",
    ("(?:measurement|mic|result|value) units?", "units?", "(?:laboratory typing |test )?method"),
)
SPECIES = Role(
    "species",
    "the species",
    (
        "(?:bacterial|organism) species|scientific name",
        "(?:micro)?organism(?: name)?|bacteri(?:um|a)",
        "species(?: name)?|pathogen",
        "genome name",
    ),
)
SEROVAR = Role("species", "the serovar", (containing("sero(?:var|type?)s?"),), never="group")
GENUS = Role("species", "the genus", ("genus(?: name)?",))
_ID = r" ?(?:id\d?|identifier|no|nr|num|number|code)"
PATIENT = Role(
    "patient",
    "the patients",
    (f"(?:patient|pat|person|subject|animal){_ID}|mrn", "patient|person|subject"),
)
ISOLATE = Role(
    "isolate",
    "the isolates' names",
    (
        f"(?:isolate|strain|genome){_ID}|bio ?sample",
        f"(?:sample|specimen|spec|accession){_ID}",
        "id|isolate|strain",
    ),
)


@overload
def find_column(source: Source, role: Role, given: str | None) -> str: ...
@overload
def find_column(source: Source, role: Role, given: str | None, *, required: bool) -> str | None: ...
def find_column(
    source: Source, role: Role, given: str | None, *, required: bool = True
) -> str | None:
    """The column that the user gave, or else the one whose header plainly has the role."""
    if role.option == "count" and declines_count(source, given):
        return None
    if given is not None:
        return source.column(given, role.option)
    fitting = role.best(source.columns)
    if role is COUNT:
        fitting = [each for each in fitting if not role.rank(each) or _counts(source.sample(each))]
    if required and not fitting:
        raise no_column(source, role)
    return only_column(source, role, fitting)


def declines_count(source: Source, given: str | None) -> bool:
    """Whether the user said that each row stands for itself."""
    return given is not None and given.lower() == "none" and given not in source.columns


def only_column(source: Source, role: Role, fitting: list[str]) -> str | None:
    """The one fitting column, if there is any. Between several the user has to choose."""
    if len(fitting) > 1:
        raise several_columns(source, role, fitting)
    return source.settled(fitting[0]) if fitting else None


def several_columns(source: Source, role: Role, fitting: list[str], *others: str) -> InputError:
    """`others` are further options that would settle it."""
    return InputError(
        f"Several columns of {source.name} could hold {role.meaning}: {listing(fitting)}. "
        f"Choose with {' or '.join(map(named, (role.option, *others)))}.",
        role.option,
    )


def no_column(source: Source, role: Role, ways: str = "") -> InputError:
    """`ways` to name one take the place of the role's option."""
    return InputError(
        f"No column of {source.name} plainly holds {role.meaning}: name one with "
        f"{ways or named(role.option)}. {source.describe_columns()}",
        role.option,
    )


def _counts(sample: list[str]) -> bool:
    """Whether a column headed `n` or the like holds frequencies, not names or serial numbers."""
    numbers = [number for text in sample if (number := parse_number(text)) is not None]
    unique = len(set(numbers)) == len(numbers)
    serial = unique and (len(numbers) >= 50 or (len(numbers) >= 5 and numbers == sorted(numbers)))
    return 2 * len(numbers) > len(sample) and not serial
