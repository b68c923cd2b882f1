"""The threshold study, and a planner for the user's own toxicity test."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Annotated, Literal

from assaystat.analyses import options as shared
from assaystat.analyses.definition import TOXICITY, Listing, analysis, check_range
from assaystat.analyses.simulate.headings import HEADINGS
from assaystat.core.errors import InputError
from assaystat.core.options import Data, Pairs, Within, named
from assaystat.models.dose.methods import METHODS, DoseSettings
lazy from assaystat.analyses.simulate.engine import Engine
lazy from assaystat.analyses.simulate.threshold import plans
lazy from assaystat.analyses.simulate.threshold.cells import SMOOTH, ThresholdCell
lazy from assaystat.analyses.simulate.threshold.charts import charts_of
lazy from assaystat.analyses.simulate.threshold.designs import PUBLISHED_DESIGNS, parse_design
lazy from assaystat.analyses.simulate.threshold.tables import CellOutcome, ThresholdTables
lazy from assaystat.analyses.simulate.threshold.wording import notes_of
lazy from assaystat.core.result import Result
lazy from assaystat.models.dose.family import FAMILIES
lazy from assaystat.models.dose.simulation import PERCENTS, Bioassay
lazy from assaystat.models.dose.written_priors import priors_for

type _Positive = Annotated[float, Within(1e-15, 1e15)]

_THRESHOLD_METHODS = ("nec", "nec-bayes", "piecewise")
_EXAMPLE = {
    "design": ["0,5,10,20,40,80", "0,10,20,30,40,60:6x5"],
    "ec50": ["30"],
    "slope": ["3"],
    "method": ["nec"],
    "replicates": ["50"],
}


@analysis(Listing(TOXICITY, 6, _EXAMPLE), HEADINGS)
def threshold(
    *,
    design: Sequence[str] = (),
    pilot: Data | None = None,
    ec50: _Positive | None = None,
    threshold: _Positive | None = None,
    slope: Sequence[_Positive] = (),
    replicates: shared.Replicates = 1_000,
    control: Sequence[_Positive] = (),
    truth: Sequence[Literal["nec", "log-logistic"]] = (),
    vessels: int = 3,
    organisms: Annotated[int, Within(1, 1e9)] = 10,
    endpoint: Literal["survival", "count", "measurement"] = "survival",
    sd: _Positive | None = None,
    dispersion: Annotated[float, Within(1, 1e6)] | None = None,
    target: Literal["EC5", "EC10", "EC50", "NEC"] = "EC10",
    method: Sequence[Literal["log-logistic", "nec", "nec-bayes", "piecewise"]] = (),
    apparent: Literal["threshold", "EC5"] = "threshold",
    interval: Literal["profile", "delta"] = "profile",
    prior: Pairs = (),
    control_survival: Annotated[float, Within(0, 100)] = 80,
    pilot_option: Pairs = (),
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    resume: shared.Resume = None,
    seed: shared.Seed = 0,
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
        dispersion: How many times the variance of chance alone the vessels' counts or survivors
            have. Otherwise the pilot's, or 1.
        target: The quantity by which designs are ranked.
        method: Run only this method beside the log-logistic. May be repeated.
        apparent: A smooth curve's threshold is that of the threshold curve, or its own EC5.
        interval: The kind of interval for the maximum-likelihood curves.
        prior: As for the dose analysis; "publication" gives the published priors.
        control_survival: The percentage under which a test is rejected and drawn again.
        pilot_option: How to read the pilot: "affected=dead", "sheet=Day 2". May be repeated.
    """
    if endpoint == "survival" and control:
        check_range("control", max(control), 1e-15, 1)
    priors_for(tuple(prior), "nec", 1)  # refuses a bad one before any worker starts
    engine = Engine(replicates, seed, jobs, scheduler, resume)

    if pilot is not None:
        if slope or control or ec50 or threshold:
            raise InputError(f"Give the curve or {named('pilot')}, not both.", "pilot")
        truths = plans.fit_pilot(pilot, pilot_option, truth)
    else:
        own = bool({*design} - {*PUBLISHED_DESIGNS})
        if own and not (slope and (ec50 or threshold)):
            ways = f"{named('slope')} with {named('ec50')} or {named('threshold')}"
            raise InputError(f"Your design needs a curve: {ways}, or {named('pilot')}.", "slope")
        if endpoint != "survival" and not (control and (sd or endpoint == "count")):
            needs = f"{named('control')} response, and for a measurement its {named('sd')}"
            raise InputError(f"Give the mean {needs}.", "control")
        slopes = slope or plans.PUBLISHED_SLOPES
        controls = control or ((0.9,) if own else plans.PUBLISHED_CONTROLS)
        curves = plans.given_truths(truth, slopes, controls, threshold, ec50, apparent == "EC5")
        truths = plans.Truths(curves, endpoint, 0, 1, organisms)

    family = next(name for name, each in FAMILIES.items() if each.endpoint == truths.endpoint)
    if dispersion:
        if FAMILIES[family].continuous:
            message = f"A measurement's scatter is its {named('sd')}, not a {named('dispersion')}."
            raise InputError(message, "dispersion")
        truths = replace(truths, dispersion=dispersion, organisms=organisms)
    able = [n for n in _THRESHOLD_METHODS if FAMILIES[family].quantal or METHODS[n].any_response]
    methods = tuple(name for name in able if name in (method or able))
    if {*method} - {*methods, SMOOTH} or (target == "NEC" and not methods):
        message = f"That {named('method')} cannot give this endpoint or {named('target')}."
        raise InputError(message, "method")
    designs = []
    for text in dict.fromkeys(design or PUBLISHED_DESIGNS):
        doses, size = parse_design(text, vessels, organisms, truths.highest)
        bioassay = Bioassay(text, doses, family, sd or truths.sd, size, control_survival / 100)
        designs.append(bioassay.overdispersed(truths.dispersion, truths.organisms))
    settings = DoseSettings((), PERCENTS, interval=interval, priors=tuple(prior))
    cells = [
        ThresholdCell(curve, bioassay, methods, settings, stream)
        for stream, (curve, bioassay) in enumerate(product(truths.curves, designs))
    ]
    outcomes = list(map(CellOutcome, cells, engine.run(cells), strict=True))
    found = ThresholdTables(outcomes, (methods[0] if target == "NEC" else SMOOTH, target))
    return Result(
        "Simulation: thresholds and effect concentrations",
        tuple(notes_of(found, replicates, truths)),
        found.tables(),
        charts_of(found),
        f"Each simulated test was analysed by the code of the dose analysis, with {interval} "
        "intervals. RMSE, bias and highest-density intervals leave out fits whose interval was "
        "wider than the range tested; coverage and the ranking of designs count every test.",
        truths.provenance,
    )
