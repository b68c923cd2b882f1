"""Which column holds a drug's MICs, and which their signs, in a table of many drugs."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.tables.columns.content import Content, measure
from assaystat.tables.columns.distributions import side_by_side
from assaystat.tables.columns.first_rows import first_rows
from assaystat.tables.columns.headings import heading, holds_other_facts, named_for
from assaystat.tables.columns.roles import (
    MIC,
    SIGN,
    SIGN_WORDS,
    VALUE_WORDS,
    Role,
    find_column,
    no_column,
    only_column,
    several_columns,
)
from assaystat.tables.columns.unnamed import drugs_column
from assaystat.tables.files.source import Filter, Source
from assaystat.tables.spelling import fold, words
from assaystat.tables.values.antimicrobials import candidates, same_drug
from assaystat.tables.values.mic import wrong_unit
from assaystat.tables.values.reading import SIGNS

_NOT_THE_DRUG = re.compile(rf"\b(?:{SIGN_WORDS}|{VALUE_WORDS}|[mµu]c?g m?l)\b")
# In PEN_NM the ending names a method, and is not nanomolar.
_WHONET_MIC = re.compile(r"(?!(?i:mic))[A-Za-z]{3}_(?:NM|nm)")
# A drug can be missing from a panel for years, so its column needs a long look.
_ROWS_TO_JUDGE = 10_000


def mic_column(source: Source, given: str | None) -> str:
    """The MIC column of a table with one drug, or with one row an isolate and drug."""
    fitting = MIC.best(source.columns)
    if given is None and len({drug_in(column) for column in fitting}) > 1:
        raise several_columns(source, Role("drug", MIC.meaning), fitting, "mic")
    if given is None and not fitting:
        if column := unnamed_mics(source):
            return column
        if len(of_drugs := [each for each in source.columns if heading(each).known]) > 1:
            raise several_columns(source, Role("drug", MIC.meaning), of_drugs, "mic")
        raise no_column(source, MIC, f"{named('mic')}, or its drug with {named('drug')}")
    return find_column(source, MIC, given)


def unnamed_mics(source: Source) -> str | None:
    """The one column of dilutions in a table that is plainly long, or plainly of counts."""
    if any(heading(each).known for each in source.columns):
        return None
    long = drugs_column(source)
    fitting = [
        each
        for each in (source.columns if long else source.columns[:1])
        if (long or side_by_side(source, each, zones=False))
        and not (long and holds_other_facts(each))
        and measure(heading(each), content_of(source, each), signs=False, asked=False) == "MIC"
    ]
    return only_column(source, MIC, fitting)


def check_drug(source: Source, drug: str, column: str, option: str) -> None:
    """Refuses to put a drug's name over a column that is not that drug's."""
    if not named_for([column], drug) and candidates(drug).isdisjoint(
        candidates(heading(column).drug)
    ):
        own = named_for(source.columns, drug)
        where = f"has it in {listing(own)}" if own else "does not name it"
        raise InputError(
            f'{named("drug")} and {named(option)} disagree: column "{column}" is not named for '
            f'"{drug}", and {source.name} {where}. Give only one of the two.',
            "drug",
        )


def drug_filter(source: Source, column: str, drugs: Sequence[str]) -> Filter:
    """Keeps the drugs' rows. A drug that is not there as written is sought by its other names."""
    labels = set(first_rows(source)[column].labels)
    if not labels.issuperset(map(fold, drugs)):
        labels = {label for (label,) in source.distinct([column])}
    written = []
    for drug in drugs:
        others = [each for each in labels if candidates(each) and same_drug(each, drug)]
        written += [drug] if fold(drug) in labels else sorted(others) or [drug]
    return Filter(column, tuple(written), "drug")


def is_coded_drug(source: Source, column: str) -> bool:
    """Whether `N`, among other drugs' columns, holds neomycin's results and not counts."""
    if not (heading(column).known or heading(column).coded):
        return False
    drugs = [each for each in source.columns if heading(each).known or heading(each).coded]
    if len(drugs) < 2 or any(MIC.rank(each) == 0 for each in source.columns):
        return False
    content = content_of(source, column)
    zones = content.fit_a_plate and not plain_zones(source)
    return zones or content.signed or any(number % 1 for number in content.numbers)


def drug_column(source: Source, drug: str) -> str:
    """The column of a table with one column, or one group of columns, a drug."""
    own = named_for(source.columns, drug)
    if not own:
        raise InputError(
            f'{named("drug")}: no column of {source.name} is named for "{drug}", and none lists '
            f"drugs. {source.describe_columns()}",
            "drug",
        )
    fitting = [each for each in own if not holds_zones(each) and SIGN.rank(each) is None] or own
    fitting = MIC.best(fitting) or fitting
    if len(fitting) > 1:
        fitting = [each for each in fitting if content_of(source, each).numbers] or fitting
    if len(fitting) > 1:
        raise several_columns(source, Role("mic", f'the MICs of "{drug}"'), fitting)
    return fitting[0]


def named_signs(source: Source, mic: str) -> list[str]:
    """The columns whose headers say that they hold the signs of `mic`."""
    signs = SIGN.best(source.columns)
    return [each for each in signs if each != mic and drug_in(each) == drug_in(mic)]


def sign_column(source: Source, mic: str) -> str | None:
    """The column of signs that belongs to `mic`, by its name or else by what stands beside it."""
    fitting = named_signs(source, mic) or _unnamed_signs(source, mic)
    return only_column(source, Role("sign", f'the signs of "{mic}"'), fitting)


def _unnamed_signs(source: Source, mic: str) -> list[str]:
    """The columns that hold nothing but signs, and that no other drug has a claim to."""
    headers, place = source.columns, source.columns.index(mic)
    signs = [each for each in SIGN.best(headers) if each != mic]
    owned = {drug_in(each) for each in headers if each not in signs} - {""}
    candidates = [each for each in signs if drug_in(each) not in owned]
    # A drug's name merged over two columns heads both its signs and its values.
    beside = headers[max(place - 1, 0) : place] + headers[place + 1 : place + 2]
    elsewhere = {drug_in(each) for each in headers if each not in beside} - {"", drug_in(mic)}
    candidates += [each for each in beside if each not in signs and drug_in(each) not in elsewhere]
    return [each for each in candidates if _has_only_signs(source, each)]


def check_unit(source: Source, mic: str) -> None:
    if holds_zones(mic):
        raise InputError(f'Column "{mic}" of {source.name} holds zones in mm, not MICs.', "mic")
    if in_other_unit(mic):
        raise InputError(f'Column "{mic}" of {source.name} is not in mg/L: convert it.', "mic")


def in_other_unit(mic: str) -> bool:
    return bool(wrong_unit(fold(mic))) and not _WHONET_MIC.fullmatch(mic)


@lru_cache(maxsize=8192)
def drug_in(header: str) -> str:
    """What a header says besides its role: `str` for both `STR Rslt` and `STR Equiv`."""
    return " ".join(_NOT_THE_DRUG.sub("", words(header)).split())


def holds_zones(header: str) -> bool:
    return bool(heading(header).zones)


def plain_zones(source: Source) -> list[str]:
    """The columns of zones that are named for no drug, such as `Disk (mm)`."""
    return [each for each in source.columns if holds_zones(each) and not heading(each).drug]


def content_of(source: Source, column: str) -> Content:
    return Content(Counter(source.sample(column, _ROWS_TO_JUDGE)))


def _has_only_signs(source: Source, column: str) -> bool:
    if not first_rows(source)[column].filled.keys() <= SIGNS.keys():
        return False
    sample = set(source.sample(column, _ROWS_TO_JUDGE))
    return bool(sample) and sample <= SIGNS.keys()


def holds_counts(source: Source, column: str) -> bool:
    return all(map(str.isdecimal, source.sample(column) or [""]))
