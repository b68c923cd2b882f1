"""Every drug's finding, in two rounds: each drug's trend draws on the scatter of the others."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from assaystat.analyses.groups import Key
from assaystat.analyses.screen.drug import DividedDrug, DrugTask, Finding, analyse, divided
from assaystat.core.errors import InputError
from assaystat.models.trend.scatter_prior import learned_priors
from assaystat.numerics.parallel import run_all


def findings_of(
    tasks: Mapping[Key, DrugTask | InputError],
    scatters: bool,
    jobs: int | None,
    scheduler: str | None,
) -> dict[Key, Finding]:
    findings = {k: Finding.refused({}, e) for k, e in tasks.items() if isinstance(e, InputError)}
    ready = {key: task for key, task in tasks.items() if isinstance(task, DrugTask)}
    divide = partial(divided, scatters=scatters)
    first = run_all(divide, list(ready.values()), "Finding cut-offs", jobs, scheduler)
    timed: dict[Key, DividedDrug] = {}
    for key, outcome in zip(ready, first, strict=True):
        if isinstance(outcome, Finding):
            findings[key] = outcome
        else:
            timed[key] = outcome
    drugs = list(timed.values())
    if scatters and drugs:
        priors = learned_priors([drug.sd_likelihoods for drug in drugs])
        drugs = [replace(drug, scatter=own) for drug, own in zip(drugs, priors, strict=True)]
    done = run_all(analyse, drugs, "Analysing drugs", jobs, scheduler)
    return findings | dict(zip(timed, done, strict=True))
