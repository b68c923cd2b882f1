"""Every drug's finding, in two rounds: each drug's trend draws on the scatter of the others.

A worker takes a batch of drugs, whose fits share the solver's batches.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import batched

from assaystat.analyses.groups import Key
from assaystat.analyses.screen.drug import DividedDrug, DrugTask, Finding, analyse, divided
from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.models.ecoff.estimator import make_companions
from assaystat.models.ecoff.study import EcoffStudy
from assaystat.models.trend.parts import sd_likelihoods
from assaystat.models.trend.scatter_prior import learned_priors
from assaystat.models.trend.study import fit_together
from assaystat.numerics.parallel import run_all

_DRUGS_AT_ONCE = 16  # enough to share the solver's calls, and few enough to keep all workers busy

type DividedDrugs = dict[Key, DividedDrug | Finding]


def findings_of(
    tasks: Mapping[Key, DrugTask | InputError],
    scatters: bool,
    jobs: int | None,
    scheduler: str | None,
) -> dict[Key, Finding]:
    findings, timed = first_round(tasks, scatters, jobs, scheduler)
    done = run_all(_analysed, timed, "Analysing drugs", jobs, scheduler)
    return findings | {**own for own in done}


def first_round(
    tasks: Mapping[Key, DrugTask | InputError],
    scatters: bool,
    jobs: int | None,
    scheduler: str | None,
) -> tuple[dict[Key, Finding], list[dict[Key, DividedDrug]]]:
    """The drugs that can have no trend, and batches of the others with their priors of scatter."""
    findings = {k: Finding.refused({}, e) for k, e in tasks.items() if isinstance(e, InputError)}
    ready = [(key, task) for key, task in tasks.items() if isinstance(task, DrugTask)]
    batches = list(batched(ready, _DRUGS_AT_ONCE, strict=False))
    divide = partial(_divided, scatters=scatters)
    first = list(run_all(divide, batches, "Finding cut-offs", jobs, scheduler))
    likelihoods = {**own for _, own in first}
    priors = dict(zip(likelihoods, learned_priors([*likelihoods.values()]), strict=True))
    timed: list[dict[Key, DividedDrug]] = []
    for drugs, _ in first:
        findings |= {key: each for key, each in drugs.items() if isinstance(each, Finding)}
        timed.append({key: each for key, each in drugs.items() if isinstance(each, DividedDrug)})
        for key, drug in timed[-1].items():
            drug.study.scatter = priors.get(key)
    return findings, timed


def _divided(
    tasks: Sequence[tuple[Key, DrugTask]], scatters: bool
) -> tuple[DividedDrugs, dict[Key, dict[str, Floats]]]:
    """The drugs, and what those that scatter say of how much."""
    local = {key: EcoffStudy(task.counts) for key, task in tasks}
    make_companions(local[key].pooled for key, task in tasks if not task.cutoff)
    drugs = {key: divided(task, local[key], scatters) for key, task in tasks}
    studies = {key: each.study for key, each in drugs.items() if isinstance(each, DividedDrug)}
    fit_together(studies.values())
    return drugs, {k: sd_likelihoods(s.part_results) for k, s in studies.items() if s.scatters}


def _analysed(drugs: Mapping[Key, DividedDrug]) -> dict[Key, Finding]:
    return {key: analyse(drug) for key, drug in drugs.items()}
