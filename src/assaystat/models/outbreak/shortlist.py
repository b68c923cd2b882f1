"""The few agents to test for, from each agent's profile and not from the fitted formula.

support(agent) ∝ mix(agent) * product over the recorded values of t4((x - centre) / scale) / scale

The incubation time enters as its logarithm. docs/outbreak-method.md gives the centres and scales.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy from scipy.special import softmax

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.outbreak.agent_model import INCUBATION, SYMPTOMS, AgentModel
from assaystat.models.outbreak.case_times import BETWEEN_PATIENTS
from assaystat.models.outbreak.comparison import (
    LEAST_HOURS,
    ProfileComparison,
    patient_variance,
)
from assaystat.models.outbreak.published import EVEN_MIX, FURTHER_FORMS, PUBLISHED

# The list ends once it holds this much of the support, or as many agents as the paper advises.
HELD = 0.9
LONGEST_LIST = 3

# Doses, case definitions and interviews differ between places, by more than one place's records
# show. So tails are heavy, log times get a further sd, and no share is known within 10 points.
TAIL_DF = 4
_BETWEEN_PLACES = 0.25
_LEAST_POINTS = 10.0
# This much of a region's mix is spread evenly, so that an agent not seen there can still be named.
_UNFORESEEN = 0.1


def usual_mix(model: AgentModel) -> Floats:
    """A user's own outbreaks are their region's mix. The paper's are not."""
    counts = [profile.count for profile in model.profiles]
    return np.array(EVEN_MIX if model is PUBLISHED else counts, dtype=float)


def regional_mix(frequencies: Floats) -> Floats:
    return np.asarray(
        (1 - _UNFORESEEN) * frequencies / frequencies.sum() + _UNFORESEEN / len(frequencies)
    )


@dataclass(frozen=True)
class Shortlist:
    """`mix` weighs each agent. `median` says which outbreaks' incubation times are medians."""

    comparison: ProfileComparison
    mix: Floats
    median: Flags

    @cached_property
    def support(self) -> Floats:
        """By outbreak and agent."""
        return np.asarray(np.sum(self._by_form, axis=0))

    @cached_property
    def by_further_form(self) -> Flags:
        """By outbreak and agent: most support is for a form of illness that the profiles lack."""
        return self._by_form[1] > self._by_form[0]

    @cached_property
    def _by_form(self) -> tuple[Floats, Floats]:
        """The support from an agent's profile and its further forms, which share its weight."""
        model = self.comparison.model
        forms = (*model.profiles, *(FURTHER_FORMS if model is PUBLISHED else ()))
        agents = [profile.agent for profile in model.profiles]
        agent_of = np.array([agents.index(form.agent) for form in forms])
        log_weight = np.log(self.mix / np.bincount(agent_of))[agent_of]
        density = [
            self._log_density(
                np.array([form.mean[name] for name in model.described]),
                np.array([form.sd.get(name, np.nan) for name in model.described]),
                agent,
            )
            for form, agent in zip(forms, agent_of.tolist(), strict=True)
        ]
        by_form = softmax(np.transpose(density) + log_weight, axis=1)
        own = len(agents)
        return by_form[:, :own], by_form[:, own:] @ np.eye(own)[agent_of[own:]]

    @cached_property
    def order(self) -> Integers:
        """Each outbreak's agents, the best supported first."""
        return np.argsort(-self.support, axis=1, kind="stable")

    @cached_property
    def length(self) -> Integers:
        """No agent is listed without an incubation time in the model's range."""
        held = np.take_along_axis(self.support, self.order, axis=1).cumsum(axis=1)
        needed = np.minimum((held < HELD).sum(axis=1) + 1, LONGEST_LIST)
        return np.where(self.comparison.lacking | self.comparison.out_of_range, 0, needed)

    @cached_property
    def listed(self) -> Flags:
        """By outbreak and agent."""
        return np.asarray(self.order.argsort(axis=1) < self.length[:, None])

    @cached_property
    def cut_short(self) -> Flags:
        """The longest list still leaves out much of the support."""
        return (self.length > 0) & ((self.support * self.listed).sum(axis=1) < HELD)

    def agents(self, outbreak: int) -> list[str]:
        profiles = self.comparison.model.profiles
        return [profiles[at].agent for at in self.order[outbreak, : self.length[outbreak]]]

    def also_fitting(self, outbreak: int) -> list[str]:
        """The agents that are compatible although they are not listed, the closest first."""
        comparison = self.comparison
        fitting = comparison.compatible[outbreak] & ~self.listed[outbreak]
        closest = comparison.closest(outbreak)
        return [comparison.model.profiles[at].agent for at in closest[fitting[closest]]]

    def _log_density(self, mean: Floats, stated_sd: Floats, agent: int) -> Floats:
        """Of each outbreak's recorded values, under one form of an agent's illness."""
        comparison = self.comparison
        is_time, is_share = comparison.among(INCUBATION), comparison.among(*SYMPTOMS)
        # The mean of a few outbreaks is itself uncertain.
        count = comparison.model.profiles[agent].count
        sd = np.fmax(stated_sd, comparison.sd[agent]) * np.sqrt(1 + 1 / count)
        excess = comparison.sampling_excess[:, None]

        hours = np.maximum(mean, LEAST_HOURS)
        log_variance = np.log1p((sd / hours) ** 2)
        variance = np.select(
            [is_time, is_share],
            [
                log_variance + _BETWEEN_PLACES**2 + excess * BETWEEN_PATIENTS**2,
                np.maximum(sd, _LEAST_POINTS) ** 2 + excess * patient_variance(mean),
            ],
            sd**2,
        )
        # The mean of log-normal times lies above their median.
        log_hours = np.log(comparison.hours) + self.median * BETWEEN_PATIENTS**2 / 2
        gap = np.where(
            is_time, log_hours[:, None] - np.log(hours) + log_variance / 2, comparison.values - mean
        )
        terms = (TAIL_DF + 1) * np.log1p(gap**2 / variance / TAIL_DF) + np.log(variance)
        return np.asarray(-np.nansum(terms, axis=1) / 2)
