"""Each chemical's answer and tables, from fits made in batches."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from assaystat.analyses.groups import Key
from assaystat.analyses.headings import in_unit
from assaystat.analyses.ssd.charts import chart_of
from assaystat.analyses.ssd.read import SpeciesValues
from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.relation import relations_of
from assaystat.core.result import Note, Result, Table
from assaystat.core.wording import from_to, listed, number, percent, plain_number
from assaystat.models.ssd.fit import fit_in_batches
from assaystat.numerics.newton import Optimum
from assaystat.tables.rows.doses import unit_key


@dataclass(frozen=True)
class SpeciesFindings:
    """One chemical's. Its figures are [3, model]: estimates and limits, the average first."""

    values: SpeciesValues
    models: Mapping[str, Any]
    hazardous: Mapping[float, Floats]  # by percentage
    affected: Sequence[tuple[float, Floats]]  # with their concentrations
    shares_unit: bool  # with the other chemicals, so that a heading can name it
    optima: Sequence[Optimum]

    def amount(self, concentration: float) -> str:
        return f"{number(concentration, 3)} {self.values.unit}".rstrip()


def results_of(
    chemicals: Mapping[Key, SpeciesValues | InputError],
    models: Sequence[str],
    percentages: Sequence[float],
    concentrations: Sequence[float],
) -> dict[Key, Result | InputError]:
    read = [(key, each) for key, each in chemicals.items() if isinstance(each, SpeciesValues)]
    results: dict[Key, Result | InputError] = {
        key: each for key, each in chemicals.items() if isinstance(each, InputError)
    }
    one_unit = len({unit_key(values.unit) for _, values in read}) == 1
    for places, fit in fit_in_batches([values.edges for _, values in read], models):
        hazardous = {each: fit.hazardous(each / 100) for each in percentages}
        affected = [(each, fit.affected(each)) for each in concentrations]
        for own, (key, values) in enumerate(read[place] for place in places):
            scores = {"loglik": fit.loglik, "aicc": fit.aicc, "weight": fit.weights}
            found = SpeciesFindings(
                values,
                {"model": models, "parameters": fit.sizes}
                | {name: each[:, own] for name, each in scores.items()},
                {each: figures[..., own] for each, figures in hazardous.items()},
                [(each, figures[..., own]) for each, figures in affected],
                one_unit,
                fit.optima(own),
            )
            results[key] = _result(found) if fit.weights[:, own].any() else _unfitted(key)
    return {key: results[key] for key in chemicals}


def _unfitted(key: Key) -> InputError:
    error = InputError(
        f"The mixture needs at least 7 species, and a spread within its groups. Choose another "
        f"{named('model')}.",
        "model",
    )
    if not key:
        raise error
    return error


def _result(found: SpeciesFindings) -> Result:
    models = found.models["model"]
    marked = {f"HC{each:g}": (each / 100, own[0, 0]) for each, own in found.hazardous.items()}
    return Result(
        "Species sensitivity",
        (*_notes(found), *found.values.notes),
        tuple(_tables(found)),
        (chart_of(found.values, models, found.optima, marked),),
        f"Species sensitivity distributions ({listed(models)}) were fitted by maximum likelihood "
        "to one value for each species, with bounds as censored values, and averaged as a mixture "
        "with AICc weights. The 95% limits come from tail areas of each likelihood, integrated "
        "over location and log spread, and averaged with the same weights.",
    )


def _notes(found: SpeciesFindings) -> Iterator[Note]:
    values = found.values
    for each, figures in found.hazardous.items():
        estimate, lower, upper = figures[:, 0]
        yield Note(
            "answer",
            f"The HC{each:g}, which protects {100 - each:g}% of species, is "
            f"{found.amount(estimate)} (95% limits {from_to(lower, upper, 3)}).",
        )
        if np.log(estimate) > (tested := values.edges[np.isfinite(values.edges)]).max():
            yield Note(
                "warning", f"The HC{each:g} lies above every value, so it rests on the curve."
            )
        elif np.log(estimate) < tested.min():
            yield Note("info", f"The HC{each:g} lies below every value, so it rests on the curve.")
    for concentration, figures in found.affected:
        share, least, most = map(_share, figures[:, 0])
        at = f"{plain_number(concentration)} {values.unit}".rstrip()
        yield Note(
            "answer", f"At {at}, {share} of species are affected (95% limits {least} to {most})."
        )
    bounds = int((values.edges[0] < values.edges[1]).sum())
    basis = f"This rests on the {values.figure or 'value'}s of {len(values.names):,} species"
    basis += f", {bounds:,} of them known only by bounds." if bounds else "."
    lowest = f" The most sensitive is {values.names[0]}." if values.names[0] else ""
    yield Note("answer", basis + lowest)
    for name, aicc in zip(found.models["model"], found.models["aicc"], strict=True):
        if np.isnan(aicc):
            yield Note("info", f"There are too few different values to give {name} any weight.")


def _share(share: float) -> str:
    """A curve never says that no species is affected, or all."""
    return "under 0.1%" if share < 0.001 else percent(min(share, 0.9999))


def _tables(found: SpeciesFindings) -> Iterator[Table]:
    values, models = found.values, ["average", *found.models["model"]]
    unit = values.unit or None
    headed = unit if found.shares_unit else None

    def with_unit(build: Callable[[], dict[str, Any]]) -> Callable[[], dict[str, Any]]:
        def columns() -> dict[str, Any]:
            own = build()
            return {"unit": pl.Series([unit] * len(own["lower"]), dtype=pl.String)} | own

        return build if found.shares_unit else columns

    def estimates() -> dict[str, Any]:
        estimate, lower, upper = np.stack([*found.hazardous.values()], axis=2).reshape(3, -1)
        return {
            "model": [name for name in models for _ in found.hazardous],
            "quantity": [f"HC{each:g}" for each in found.hazardous] * len(models),
            "relation": relations_of(estimate).tolist(),
            "estimate": estimate,
            "lower": lower,
            "upper": upper,
        }

    def affected() -> dict[str, Any]:
        share, lower, upper = np.transpose([figures[:, 0] for _, figures in found.affected])
        at = [float(each) for each, _ in found.affected]
        return {"concentration": at, "share": share, "lower": lower, "upper": upper}

    def species() -> dict[str, Any]:
        low, high = np.exp(values.edges)
        relation = np.select([low == high, low == 0, np.isinf(high)], ["=", "<", ">"], "between")
        between = relation == "between"
        return {
            "species": values.names,
            "tests": values.tests.astype(int),
            "relation": relation.tolist(),
            "estimate": values.concentrations,
            "lower": np.where(between, low, np.nan),
            "upper": np.where(between, high, np.nan),
        }

    summary: dict[str, Sequence[object]] = {
        "species": [len(values.names)],
        "tests": [int(values.tests.sum())],
        "unit": [unit],
    }
    yield Table(
        "estimates",
        "Hazardous concentrations",
        with_unit(estimates),
        main=True,
        headings=in_unit(headed),
    )
    if found.affected:
        yield Table("affected", "Share of species affected", with_unit(affected), main=True)
    yield Table("models", "Distributions and their weights", lambda: found.models, main=True)
    yield Table(
        "species",
        "The value of each species",
        with_unit(species),
        headings=in_unit(headed, estimate="Value", lower="From", upper="To"),
    )
    yield Table("summary", "Summary", lambda: summary)
