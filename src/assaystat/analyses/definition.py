"""Makes an analysis the function that users call: checked options in, a `Report` out."""

import inspect
import os
import reprlib
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, wraps
from pathlib import Path
from typing import Any

lazy import numpy as np

from assaystat.core.errors import InputError
from assaystat.core.files import possible_inputs
from assaystat.core.options import FRAME_NAME, Frame, Help, Option, Within, named, options_of
from assaystat.core.result import Deferred, Headings, Note, Result
from assaystat.core.version import __version__
from assaystat.core.wording import plain_number
lazy from assaystat.analyses.account import accounted
lazy from assaystat.analyses.headings import with_headings
lazy from assaystat.analyses.subject import with_subject
lazy from assaystat.numerics.threads import one_thread
lazy from assaystat.report import Report
lazy from assaystat.tables.columns.headings import heading
lazy from assaystat.tables.files.source import Source

RESISTANCE, TOXICITY = "Antimicrobial resistance", "Toxicity tests"
OUTBREAKS, PLANNING = "Food-poisoning outbreaks", "Planning and checking a study"

_WANTED = {bool: "True or False", int: "a whole number", float: "a finite number", str: "text"}


@dataclass(frozen=True)
class Listing:
    """How the page presents an analysis.

    `unfolded` is how many of the leading options are always in view, and `in_view` names further
    ones. `example` holds the entries of a form, with a file of `examples/` as "data".
    """

    topic: str
    unfolded: int
    example: Mapping[str, Sequence[str]]
    in_view: Sequence[str] = ()


LISTINGS: dict[Callable[..., Any], Listing] = {}


def analysis[**Options](
    listing: Listing, headings: Headings = frozendict()
) -> Callable[[Callable[Options, Result]], Callable[Options, Report]]:
    """Complete a function's `Args:` section, check its options, and record them in its report."""

    def define(function: Callable[Options, Result]) -> Callable[Options, Report]:
        declared = options_of(function)

        @wraps(function)
        def run(*args: Options.args, **options: Options.kwargs) -> Report:
            for name in [name for name in options if name in declared and name != "data"]:
                options[name] = _checked(declared[name], options[name])
            result = _on_one_thread(partial(function, *args, **options))
            used = {name: options.get(name, each.default) for name, each in declared.items()}
            provenance = {
                "version": __version__,
                "analysis": function.__name__,
                **result.provenance,
                "options": {name: _plain(value) for name, value in used.items() if name != "data"},
            }
            groups: Any = used.get("by") or ()
            tables = (with_headings(each, headings, groups) for each in result.tables)
            values = (*args, *options.values())
            pandas = sys.modules.get("pandas")
            return Report(
                with_subject(replace(result, tables=tuple(tables), provenance=provenance), used),
                tuple(possible_inputs(values)),
                bool(pandas and any(isinstance(value, pandas.DataFrame) for value in values)),
            )

        own = inspect.getdoc(function) or ""
        run.__doc__ = own + "".join(
            f"\n    {name}: {shared.text}"
            for name, option in declared.items()
            if (shared := option.marker(Help)) and f"\n    {name}:" not in own
        )
        run.__signature__ = inspect.signature(function).replace(return_annotation="Report")  # type: ignore[attr-defined]
        LISTINGS[run] = listing
        return run

    return define


def _on_one_thread(analyse: Callable[[], Result]) -> Result:
    """Holds BLAS for an analysis, and for the parts of its result that are worked out later."""

    def held[Value](work: Callable[[], Value]) -> Callable[[], Value]:
        def run() -> Value:  # a decorator costs too much for thousands of charts
            with one_thread():
                return work()

        return run

    result = held(analyse)()
    return replace(
        result,
        tables=tuple(replace(table, build=held(table.build)) for table in result.tables),
        charts=tuple(replace(chart, panels=held(chart.panels)) for chart in result.charts),
        fits={group: Deferred(held(fit)) for group, fit in result.fits.items()},
    )


def from_source(
    result: Result, source: Source, columns: Mapping[str, str | None], count_last: bool = False
) -> Result:
    """The result, saying which table and which of its columns it came from."""
    taken = {
        role: source.quoted(source.settled(name), [*columns.values()][:at])
        for at, (role, name) in enumerate(columns.items())
        if name
    }
    remarks = (Note("warning", remark) for remark in source.remarks)
    headers = (heading(name) for name in columns.values() if name)
    return replace(
        result,
        drug=next((each.drug for each in headers if each.known), ""),
        notes=accounted((*result.notes, *remarks), taken, count_last),
        provenance={"input": source.name, "sha256": source.sha256},
    )


def check_range(option: str, value: float | None, least: float, most: float) -> None:
    if value is not None and not least <= value <= most:
        span = f"{plain_number(least)} to {plain_number(most)}"
        raise InputError(
            f"{named(option)} must be from {span}, not {value}.",
            option,
        )


def _checked(option: Option, value: Any) -> Any:
    """The value as the type that its option declares."""
    if not option.repeated:
        return None if value is None and option.optional else _checked_one(option, value)
    if isinstance(value, Mapping):
        return tuple(f"{key}={item}" for key, item in value.items())
    lone = isinstance(value, str | bytes) or not isinstance(value, Iterable)
    values = () if value is None else (value,) if lone else value
    return tuple(_checked_one(option, item) for item in values)


def _checked_one(option: Option, value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if option.choices:
        if isinstance(value, str) and value in option.choices:
            return value
        wanted = f"one of {', '.join(option.choices)}"
    elif (fitting := _fitting(value, option.types)) is not None:
        if (within := option.marker(Within)) and not isinstance(fitting, str):
            check_range(option.name, fitting, within.least, within.most)
        return fitting
    else:
        wanted = (
            "a file" if option.takes_path else " or ".join(map(_WANTED.__getitem__, option.types))
        )
    raise InputError(
        f"{named(option.name)} takes {wanted}, not {reprlib.repr(value)}.", option.name
    )


def _fitting(value: Any, kinds: Sequence[Any]) -> Any:
    """The value as one of the types, or None if that would change what it says."""
    if isinstance(value, bool):
        return value if bool in kinds else None
    if isinstance(value, str):
        return value if str in kinds else None
    if isinstance(value, os.PathLike):
        return os.fspath(value) if str in kinds else None
    if not isinstance(value, int | float):
        return value if Frame in kinds and hasattr(value, "columns") else None
    if not abs(value) <= sys.float_info.max:
        return None
    if float in kinds:
        return value
    if int in kinds:
        return int(value) if value % 1 == 0 and abs(value) <= 2**63 else None
    # A number can name a column or a level, and stand for itself as in total=10.
    return str(value) if kinds == (str,) else None


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, str) and Path(value).is_absolute():
        return Path(value).name
    return FRAME_NAME if hasattr(value, "columns") else value
