"""The training of an outbreak model against a loop of statsmodels fits."""

import warnings
from collections.abc import Iterator

import numpy as np
import polars as pl
import statsmodels.api as sm

import assaystat
from assaystat.numerics.threads import one_thread
from benchmarks import measure, outbreaks

HEADER = measure.SPEED_HEADER


def run() -> Iterator[tuple[str, ...]]:
    path = measure.EXAMPLES / "outbreaks_simulated.csv"
    table = pl.read_csv(path)

    def train() -> list[pl.DataFrame]:
        report = assaystat.outbreak.train(table)
        return [report[name] for name in ("validation", "estimates", "predictions")]

    ours = measure.cpu_seconds(train, 5)
    values = table.drop("year", "agent").to_numpy()
    classes = np.unique(train()[2]["class"].to_numpy(), return_inverse=True)[1]
    theirs = measure.cpu_seconds(lambda: _loop(values, classes, warm=False), 1)
    work = "Stepwise choice and leave-one-out, 529 outbreaks"
    yield measure.faster(work, ours, "statsmodels", theirs, 8)
    theirs = measure.cpu_seconds(lambda: _loop(values, classes, warm=True), 1)
    yield measure.faster("The same", ours, "statsmodels, each fold from the full fit", theirs, 8)

    usage = measure.process(measure.COMMAND, "outbreak", "train", path, repeats=1)
    yield "The command", measure.duration(usage.seconds), "", "", ""
    for size in (2_000, 20_000):
        large = outbreaks.simulated(np.random.default_rng(1), size)
        seconds = measure.cpu_seconds(lambda t=large: assaystat.outbreak.train(t)["validation"], 1)
        yield f"Both validations, {size:,} outbreaks", measure.duration(seconds), "", "", ""
    yield from _by_predictors(table)


def _by_predictors(table: pl.DataFrame) -> Iterator[tuple[str, ...]]:
    random = np.random.default_rng(0)
    agent = table["agent"].rank("dense").to_numpy() - 1
    noise = random.normal(size=(len(table), 30))
    designs = {
        "25 of them noise": np.hstack([table.drop("year", "agent").to_numpy(), noise[:, 5:]]),
        "all weakly informative": noise + 0.3 * random.normal(size=(agent.max() + 1, 30))[agent],
        "so informative that they separate the agents": noise
        + 0.5 * random.normal(size=(agent.max() + 1, 30))[agent],
    }
    for name, values in designs.items():
        few, many = (_seconds(table["agent"], values[:, :width]) for width in (3, 30))
        target = f"At most 20x: {'met' if many <= 20 * few else 'missed'}"
        against = f"3 predictors, {measure.duration(few)}", f"{many / few:.1f}x the time", target
        yield f"30 predictors, {name}", measure.duration(many), *against


def _seconds(agent: pl.Series, values: np.ndarray) -> float:
    frame = pl.DataFrame(values)
    data = frame.with_columns(agent)
    return measure.cpu_seconds(
        lambda: str(assaystat.outbreak.train(data, predictor=frame.columns)), 1
    )


def _loop(values: np.ndarray, classes: np.ndarray, *, warm: bool) -> list[np.ndarray]:
    def design(chosen: frozenset[int]) -> np.ndarray:
        return np.column_stack([np.ones(len(values)), values[:, sorted(chosen)]])

    with one_thread(), warnings.catch_warnings(action="ignore"):  # one fold is separated
        chosen, fits = frozenset(), {}
        while True:
            near = [chosen, *(chosen ^ {term} for term in range(values.shape[1]))]
            fits |= {t: sm.MNLogit(classes, design(t)).fit(disp=0) for t in near if t not in fits}
            if (best := min(near, key=lambda terms: fits[terms].aic)) == chosen:
                break
            chosen = best
        features, start = design(chosen), fits[chosen].params.ravel("F") if warm else None
        return [
            sm.MNLogit(np.delete(classes, row), np.delete(features, row, 0))
            .fit(start, disp=0)
            .predict(features[[row]])
            for row in range(len(classes))
        ]
