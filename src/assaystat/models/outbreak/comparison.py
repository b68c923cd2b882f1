"""Outbreaks against a model: how likely each class is, and which agents' profiles they fit.

distance = sum over the recorded values of ((value - agent's mean) / agent's sd)^2
fit = P(chi-squared > distance), with a degree of freedom for each recorded value

With few patients, the sd includes the chance variation of their mean time and their shares.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy from scipy.special import chdtrc, ndtri, softmax
lazy from scipy.stats import qmc

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.progress import track
from assaystat.models.multinomial import probabilities
from assaystat.models.outbreak.agent_model import INCUBATION, PATIENTS, SYMPTOMS, AgentModel
from assaystat.models.outbreak.agreement import RankedClasses
from assaystat.models.outbreak.case_times import BETWEEN_PATIENTS
from assaystat.numerics.chunks import chunks

# A profile fits unless fewer than this share of the agent's outbreaks would lie further from it.
FITS = 0.05
# An outbreak this far from every profile is outside the model's experience.
FOREIGN = 0.002

# No profile is sharper than interviews can be: a tenth of the incubation time, and the percentage
# points of one patient in twenty.
_LEAST_SD = (0.1, 5.0)
# A profile's sd is taken to hold the chance variation of an outbreak of this size already.
_USUAL_PATIENTS = 20
_LEAST_SHARE = 10  # percent: no symptom is so rare, or so sure, that patients cannot differ in it
LEAST_HOURS = 1e-3  # keeps a scale and a logarithm finite if a model file has a mean time of 0
_DRAWS = 512  # a power of two, at which Sobol's points are balanced


def patient_variance(percent: Floats) -> Floats:
    """Of whether one patient has a symptom that this percentage have, in percentage points."""
    share = percent.clip(_LEAST_SHARE, 100 - _LEAST_SHARE)
    return share * (100 - share)


@dataclass(frozen=True)
class ProfileComparison:
    """`values` has a row for each outbreak and a column for each of `model.described`.

    A value that was not recorded is NaN. The incubation `hours` guard even a model that has no
    other use for them. `patients` is their number, or NaN.
    """

    model: AgentModel
    values: Floats
    hours: Floats
    patients: Floats

    @staticmethod
    def of(model: AgentModel, columns: Mapping[str, Floats], outbreaks: int) -> ProfileComparison:
        blank = np.full(outbreaks, np.nan)
        values = np.array([columns.get(name, blank) for name in model.described])
        hours, patients = columns.get(INCUBATION, blank), columns.get(PATIENTS, blank)
        return ProfileComparison(model, values.reshape(-1, outbreaks).T, hours, patients)

    @cached_property
    def mean(self) -> Floats:
        """A row for each agent."""
        names = self.model.described
        return np.array([[each.mean[name] for name in names] for each in self.model.profiles])

    @cached_property
    def sd(self) -> Floats:
        """An agent that showed no spread, as one outbreak cannot, borrows that of the others."""
        names, profiles = self.model.described, self.model.profiles
        own = np.array([[each.sd.get(name, 0) for name in names] for each in profiles], dtype=float)
        # Incubation times spread in proportion to their mean.
        scale = np.where(self.among(INCUBATION), np.maximum(self.mean, LEAST_HOURS), 1)
        weight = (own > 0) * self._counts[:, None]
        pooled = np.sqrt((weight * (own / scale) ** 2).sum(0) / np.maximum(weight.sum(0), 1))
        least = np.select([self.among(INCUBATION), self.among(*SYMPTOMS)], _LEAST_SD, 1e-9) * scale
        known: Floats = np.where(own > 0, own, pooled * scale)
        return np.maximum(known, least)

    @cached_property
    def deviations(self) -> Floats:
        """In standard deviations, by outbreak, agent and value."""
        of_one = np.select(
            [self.among(INCUBATION), self.among(*SYMPTOMS)],
            [(BETWEEN_PATIENTS * self.mean) ** 2, patient_variance(self.mean)],
        )
        sd = np.sqrt(self.sd**2 + self.sampling_excess[:, None, None] * of_one)
        return np.asarray((self.values[:, None] - self.mean) / sd)

    @cached_property
    def sampling_excess(self) -> Floats:
        """The share of one patient's variance that an outbreak has beyond a profile's own."""
        return np.fmax(1 / self.patients - 1 / _USUAL_PATIENTS, 0)

    @cached_property
    def fit(self) -> Floats:
        """The share of each agent's outbreaks that would lie further from its profile."""
        recorded = np.isfinite(self.values).sum(axis=1, keepdims=True)
        return np.asarray(chdtrc(np.maximum(recorded, 1), self._distance))

    @cached_property
    def compatible(self) -> Flags:
        """By outbreak and agent."""
        return (self.fit >= FITS) & ~(self.lacking | self.out_of_range)[:, None]

    @cached_property
    def out_of_range(self) -> Flags:
        low, high = self.model.incubation_range or (0, np.inf)
        return (self.hours < low) | (self.hours > high)

    @cached_property
    def nearest(self) -> Integers:
        return np.asarray(np.where(self._established, self._distance, np.inf).argmin(axis=1))

    @cached_property
    def foreign(self) -> Flags:
        return np.asarray(self.fit[np.arange(len(self.values)), self.nearest] < FOREIGN)

    @cached_property
    def lacking(self) -> Flags:
        """Without the incubation time, or with nothing that the formula uses."""
        needs_hours = INCUBATION in self.model.inputs
        blank = np.isnan(self.values[:, self._used]).all(axis=1) & bool(self._used)
        return np.asarray(blank | (needs_hours & np.isnan(self.hours)))

    @cached_property
    def withheld(self) -> Flags:
        return self.lacking | self.out_of_range | self.foreign

    @cached_property
    def probability(self) -> Floats:
        """By outbreak and class; NaN where the ranking is withheld."""
        found = np.full((len(self.values), len(self.model.classes)), np.nan)
        complete = np.isfinite(self.values[:, self._used]).all(axis=1)
        direct = complete & ~self.withheld
        found[direct] = self._formula(self.values[direct])
        partial = np.flatnonzero(~complete & ~self.withheld)
        cells = _DRAWS * len(self.mean) * max(len(self.model.classes), self.mean.shape[1])
        for part in track(list(chunks(len(partial), cells)), "Averaging over unrecorded values"):
            found[partial[part]] = self._averaged(partial[part])
        return found

    @cached_property
    def ranked(self) -> RankedClasses:
        return RankedClasses(self.probability)

    def closest(self, outbreak: int) -> Integers:
        """The agents, the best fit first."""
        return np.argsort(-self.fit[outbreak], kind="stable")

    def _formula(self, values: Floats) -> Floats:
        return probabilities(np.insert(values[..., self._used], 0, 1, -1), self.model.coefficients)

    def _averaged(self, rows: Integers) -> Floats:
        """The formula's mean over what was not recorded, given what was.

        The unknown values follow each agent's profile, and each agent counts by its number of
        outbreaks and its density at the recorded values.
        """
        values = self.values[rows]
        squares = ((values[:, None] - self.mean) / self.sd) ** 2
        log_density = -np.nansum(squares, axis=2) / 2 - np.isfinite(values) @ np.log(self.sd).T
        weight = softmax(np.log(self._counts) + log_density, axis=1)
        filled = np.where(np.isnan(values[:, None, None]), self._draws, values[:, None, None])
        return np.asarray(np.einsum("oa,oac->oc", weight, self._formula(filled).mean(axis=2)))

    @cached_property
    def _draws(self) -> Floats:
        """Evenly spread values from each profile, by agent, draw and value."""
        even = qmc.Sobol(self.mean.shape[1], scramble=False).random(_DRAWS) + 0.5 / _DRAWS
        drawn = self.mean[:, None] + self.sd[:, None] * ndtri(even)
        return np.where(self.among(*SYMPTOMS), drawn.clip(0, 100), drawn)

    @cached_property
    def _distance(self) -> Floats:
        return np.asarray(np.nansum(self.deviations**2, axis=2))

    @cached_property
    def _counts(self) -> Floats:
        return np.array([profile.count for profile in self.model.profiles], dtype=float)

    @cached_property
    def _established(self) -> Flags:
        """One outbreak of an agent teaches the formula too little to count as experience."""
        return self._counts >= min(2, self._counts.max())

    @cached_property
    def _used(self) -> list[int]:
        return [self.model.described.index(name) for name in self.model.predictors]

    def among(self, *names: str) -> Flags:
        """Which of the described values have these names."""
        return np.array([name in names for name in self.model.described], dtype=bool)
