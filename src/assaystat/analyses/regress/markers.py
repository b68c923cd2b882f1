"""What a regression says of each marker: its count, its effect, and its results when alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from assaystat.analyses.regress.combinations import combinations_chart
from assaystat.analyses.regress.odds import cutoff_notes
from assaystat.core.counts import Counts
from assaystat.core.options import named
from assaystat.core.result import Note, Result, Table
from assaystat.core.scale import Scale
from assaystat.core.wording import counted, percent, some_listed
from assaystat.models.regression.genotypes import MOST_MARKERS, OTHERS, Genotypes, ShareAbove
from assaystat.models.regression.study import RegressionStudy

_RARE = 5  # isolates: even 4 of 4 resistant leaves a 95% lower limit under a half
_MOST_NAMED = 8


@dataclass(frozen=True)
class MarkerFindings:
    """`results` and `cutoff` are on the working scale."""

    genotypes: Genotypes
    results: Counts
    cutoff: float | None

    def alone(self, code: int) -> tuple[int, ShareAbove]:
        own = self.results[self.genotypes.codes == code]
        above = ShareAbove(0, 0) if self.cutoff is None else ShareAbove.of(own, self.cutoff)
        return round(own.total), above


def with_markers(result: Result, study: RegressionStudy, genotypes: Sequence[Genotypes]) -> Result:
    if not genotypes:
        return result
    results = study.results.working()
    cutoff = study.cutoff.point(study.scale) if study.cutoff else None
    found = [MarkerFindings(each, results, cutoff) for each in genotypes]
    table = Table(
        "markers",
        "Markers",
        partial(_table, found, result.tables),
        "`alone` counts the isolates with no other marker, and `share_above` is their share beyond "
        "the cut-off. Effects are against no marker, with the other markers held fixed.",
        main=True,
    )
    charts = [
        combinations_chart("combinations" + f"_{at + 1}" * bool(at), each, results, cutoff)
        for at, each in enumerate(genotypes)
        if each.names and study.scale.kind != "value"
    ]
    origin = cutoff_notes(study) if study.odds and not study.needs_odds else ()
    return replace(
        result,
        notes=(*result.notes, *[*_notes(each) for each in found], *origin),
        tables=(*result.tables, table),
        charts=(*charts, *result.charts),
    )


def _table(found: Sequence[MarkerFindings], tables: Sequence[Table]) -> pl.DataFrame:
    rows = []
    for each in found:
        genotypes, coding = each.genotypes, each.genotypes.coding
        for code, name in enumerate(genotypes.names, 1):
            alone, above = each.alone(code)
            term = coding.name(code) if code <= genotypes.fitted else None
            rows.append((name, genotypes.isolates[code - 1], alone, above.share, term))
    schema = {"marker": str, "n": int, "alone": int, "share_above": float, "term": str}
    table = pl.DataFrame(rows, schema, orient="row").fill_nan(None)
    built = {each.name: each for each in tables}
    effect = "fold_change" if "fold_changes" in built else "difference"
    effects = built.get("fold_changes", built["estimates"]).frame.select(
        "term", "relation", pl.col("estimate").alias(effect), "lower", "upper"
    )
    odds = built["odds_ratios"].frame.select(
        "term", odds_ratio="estimate", odds_lower="lower", odds_upper="upper"
    )
    for other in (effects, odds):
        table = table.join(other.cast({"term": pl.String}), "term", "left", maintain_order="left")
    return table.drop("term")


def _notes(found: MarkerFindings) -> Iterator[Note]:
    genotypes, column = found.genotypes, found.genotypes.coding.column
    names, (without, _) = genotypes.names, found.alone(0)
    yield Note("answer", f'"{column}" has {counted(len(names), "marker")}. {_alone(found, 0)}')
    common = [code for code, n in enumerate(genotypes.isolates, 1) if n >= _RARE]
    alone = {code: found.alone(code) for code in range(1, len(names) + 1)}
    # A rare marker earns a line only by results beyond the cut-off.
    telling = [c for c, (n, above) in alone.items() if n and (c in common or above.above)]
    shown = sorted(telling, key=lambda code: -alone[code][1].above)[:_MOST_NAMED]
    yield from (Note("answer", _alone(found, code)) for code in shown)
    if never := [
        f"{names[c - 1]} ({genotypes.isolates[c - 1]:,})" for c in common if not alone[c][0]
    ]:
        yield Note("answer", f"Never alone, with their numbers of isolates: {_some(never)}.")
    if genotypes.universal:
        text = "In every isolate, so they have no effect to show and do not count as markers"
        yield Note("answer", f"{text}: {_some(genotypes.universal)}.")
    if not without:
        text = "No isolate is without markers, so each effect compares carriers of other markers."
        yield Note("warning", text)
    if genotypes.linked:
        text = "These always occur together, so each set has one joint effect"
        yield Note("warning", f"{text}: {_some(genotypes.linked)}.")
    if rare := names[len(common) : genotypes.fitted]:
        yield Note(
            "warning",
            f"In fewer than {_RARE} isolates, so their effects are rough: {_some(rare)}. They stay "
            "in the model, so that no other marker takes the credit.",
        )
    if pooled := names[genotypes.fitted :]:
        yield Note(
            "warning",
            f"A column may have {MOST_MARKERS} terms, so the rarest {len(pooled):,} share "
            f'"{OTHERS}". Choose those that bear on this drug with {named("marker")}.',
        )


def _alone(found: MarkerFindings, code: int) -> str:
    genotypes, (alone, above) = found.genotypes, found.alone(code)
    if not code:
        text = f"No marker: {counted(alone, 'isolate')}"
    else:
        isolates = counted(genotypes.isolates[code - 1], "isolate")
        text = f"{genotypes.name(code)}: {isolates}, alone in {alone:,}"
    if found.cutoff is None or not above.known:
        return f"{text}."
    shown = f" of the {above.known:,} whose panel shows it" * (above.known < alone)
    return (
        f"{text}, of which {above.above:,}{shown} ({percent(above.share)}) "
        f"{'is' if above.above == 1 else 'are'} {_beyond(found.results.scale, found.cutoff)}."
    )


def _beyond(scale: Scale, cutoff: float) -> str:
    return f"above {scale.reported(cutoff):g}" if scale.kind == "value" else scale.beyond(cutoff)


def _some(names: Sequence[str]) -> str:
    return some_listed(names, _MOST_NAMED)
