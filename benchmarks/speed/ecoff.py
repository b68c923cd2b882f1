"""The t-mixture against the stored times of t.mix, and the default method on whole files."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import assaystat
from assaystat.core.scale import MICS, ZONES, Scale
from benchmarks import eucast, measure

HEADER = measure.SPEED_HEADER


def run() -> Iterator[tuple[str, ...]]:
    stored = pl.read_csv(measure.validation_folder() / "expected/t_mixture_r.csv")
    names = eucast.group_columns(ZONES)
    keys = stored.select("antimicrobial", "species", pl.col("disk").cast(str)).unique()
    zones = pl.read_csv(eucast.path(ZONES), separator=";", infer_schema=False)
    table = zones.join(keys, left_on=names, right_on=keys.columns, how="semi")

    def analyse() -> pl.DataFrame:
        return assaystat.ecoff(table, by=names, method="t-mixture")["summary"]

    ours = measure.cpu_seconds(analyse, 2) / len(table)
    theirs = stored["cpu_seconds"].sum() / len(keys)
    work = "t-mixture, 1 to 5 components with the bootstrap"
    yield measure.faster(work, ours, "t.mix (stored, another machine)", theirs, 100)

    for scale, kind in ((MICS, "631 MIC"), (ZONES, "180 zone")):
        by = [word for column in eucast.group_columns(scale) for word in ("--by", column)]
        usage = measure.process(measure.COMMAND, "ecoff", eucast.path(scale), *by, repeats=1)
        yield (
            f"Command on EUCAST's {kind} distributions",
            measure.duration(usage.seconds),
            "",
            "",
            "",
        )
        yield from _outputs(scale, by)


def _outputs(scale: Scale, by: list[str]) -> Iterator[tuple[str, ...]]:
    table = pl.read_csv(eucast.path(scale), separator=";", infer_schema=False).head(200)
    with TemporaryDirectory() as folder:
        table.write_csv(path := Path(folder, "groups.csv"), separator=";")
        command = measure.COMMAND, "ecoff", path, *by
        plain = measure.process(*command, repeats=3).seconds
        for name, suffix in (("HTML", ".html"), ("Excel", ".xlsx")):
            usage = measure.process(*command, "--out", path.with_suffix(suffix), repeats=3)
            work = f"{name} for {len(table)} {scale.kind} distributions"
            yield measure.within(work, usage.seconds, "terminal output", plain, 3)
