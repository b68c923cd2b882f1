"""The threshold study, and a planner for the user's own toxicity test."""

from collections.abc import Sequence
from itertools import product
from typing import Literal

from assaystat.analyses.definition import TOXICITY, Listing, analysis, check_range
from assaystat.analyses.options import Jobs, Replicates, Resume, Scheduler, Seed
from assaystat.analyses.simulate.engine import Engine
from assaystat.analyses.simulate.threshold.cells import PERCENTS, Cell, Shape
from assaystat.analyses.simulate.threshold.charts import charts
from assaystat.analyses.simulate.threshold.plans import (
    PUBLISHED_DESIGNS,
    fit_pilot,
    given_truths,
    parse_design,
)
from assaystat.analyses.simulate.threshold.results import Outcome, Results
from assaystat.core.errors import InputError
from assaystat.core.options import Data
from assaystat.core.result import Result
from assaystat.models.dose.family import Family
from assaystat.models.dose.methods import DoseSettings
from assaystat.models.dose.written_priors import priors_for

Method = Literal["log-logistic", "nec", "nec-bayes", "piecewise"]
_FAMILIES: dict[str, Family] = {
    "survival": "binomial",
    "count": "poisson",
    "measurement": "gaussian",
}


@analysis(
    Listing(
        TOXICITY,
        6,
        {
            "design": ["0,5,10,20,40,80", "0,10,20,30,40,60:6x5"],
            "ec50": ["30"],
            "slope": ["3"],
            "method": ["nec"],
            "replicates": ["50"],
        },
    )
)
def threshold(
    *,
    design: Sequence[str] = (),
    pilot: Data | None = None,
    ec50: float | None = None,
    threshold: float | None = None,
    slope: Sequence[float] = (),
    replicates: Replicates = 1_000,
    control: Sequence[float] = (),
    truth: Sequence[Shape] = (),
    vessels: int = 3,
    organisms: int = 10,
    endpoint: Literal["survival", "count", "measurement"] = "survival",
    sd: float | None = None,
    target: Literal["EC5", "EC10", "EC50", "NEC"] = "EC10",
    method: Sequence[Method] = (),
    apparent: Literal["threshold", "EC5"] = "threshold",
    interval: Literal["profile", "delta"] = "profile",
    prior: Sequence[str] = (),
    control_survival: float = 80,
    pilot_option: Sequence[str] = (),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    resume: Resume = None,
    seed: Seed = 0,
) -> Result:
    """What will my toxicity test be able to show?

    Ranks designs by precision for a curve that you give or a pilot test shows. With neither, it
    repeats the published study of four methods in 36 cells (Krull 2020), which takes minutes.

    Args:
        design: Concentrations such as "0,1,2,4,8", or with vessels and organisms "0,1,2,4,8:4x5";
            or the published "categorical" or "continuous". May be repeated.
        pilot: A pilot test, whose fitted curve is taken as the truth.
        ec50: The true EC50 of a smooth curve.
        threshold: The true threshold of a threshold curve.
        slope: The true slope; for a threshold curve, per unit of concentration. May be repeated.
        control: The true control response: survival as a fraction, or a mean. May be repeated.
        truth: The shape of the true curve. May be repeated.
        vessels: The replicate vessels at each concentration.
        organisms: The organisms in each vessel.
        endpoint: What is recorded for each vessel.
        sd: The standard deviation of a measurement.
        target: The quantity by which designs are ranked.
        method: Run only this method beside the log-logistic. May be repeated.
        apparent: A smooth curve's threshold is that of the threshold curve, or its own EC5.
        interval: The kind of interval for the maximum-likelihood curves.
        prior: As for the dose analysis; "publication" gives the published priors.
        control_survival: The percentage under which a test is rejected and drawn again.
        pilot_option: An option for reading the pilot, such as "affected=dead". May be repeated.
    """
    check_range("control_survival", control_survival, 0, 100)
    check_range("organisms", organisms, 1, 1e9)
    for name, values in (
        ("slope", slope),
        ("control", control),
        ("ec50", [ec50]),
        ("threshold", [threshold]),
        ("sd", [sd]),
    ):
        for value in values:
            check_range(
                name, value, 1e-15, 1 if name == "control" and endpoint == "survival" else 1e15
            )
    priors_for(prior, "nec", 1)
    engine = Engine(replicates, seed, jobs, scheduler, resume)

    provenance, highest, family = {}, 1.0, _FAMILIES[endpoint]
    if pilot is not None:
        if slope or control or ec50 or threshold:
            raise InputError("Give the curve or --pilot, not both.", "pilot")
        fitted = fit_pilot(pilot, pilot_option, truth)
        truths, highest, provenance = fitted.truths, fitted.highest, fitted.provenance
        family, sd = _FAMILIES[fitted.endpoint], sd or fitted.sd
    else:
        own = bool({*design} - {*PUBLISHED_DESIGNS})
        if own and not (slope and (ec50 or threshold)):
            raise InputError(
                "Your design needs a curve: --slope with --ec50 or --threshold, or --pilot.",
                "slope",
            )
        if family != "binomial" and not (control and (sd or family == "poisson")):
            raise InputError(
                "Give the mean --control response, and for a measurement its --sd.", "control"
            )
        controls = control or ((0.9,) if own else (0.95, 0.9, 0.85))
        truths = given_truths(
            truth, slope or (3, 5, 10), controls, threshold, ec50, apparent == "EC5"
        )

    possible = ("nec", "nec-bayes", "piecewise") if family == "binomial" else ("nec",)
    methods = tuple(name for name in possible if name in (method or possible))
    if {*method} - {*methods, "log-logistic"} or (target == "NEC" and not methods):
        raise InputError("That --method cannot give this endpoint or --target.", "method")
    settings = DoseSettings(
        (),
        PERCENTS,
        interval=interval,
        priors=tuple(prior),
        control_survival=control_survival / 100,
    )
    designs = [
        parse_design(text, vessels, organisms, highest)
        for text in dict.fromkeys(design or PUBLISHED_DESIGNS)
    ]
    cells = [
        Cell(curve, layout, family, sd or 0, methods, settings, stream)
        for stream, (curve, layout) in enumerate(product(truths, designs))
    ]
    outcomes = list(map(Outcome, cells, engine.run(cells), strict=True))
    results = Results(outcomes, (methods[0] if target == "NEC" else "log-logistic", target))
    return Result(
        "Simulation: thresholds and effect concentrations",
        tuple(results.notes(replicates)),
        results.tables(),
        charts(results),
        "Each simulated test was analysed by the code of the dose analysis, with "
        f"{interval} intervals. RMSE, bias and highest-density intervals leave out fits "
        "whose interval "
        "was wider than the range tested; coverage and the ranking of designs count every test.",
        provenance,
    )
