"""Outbreaks simulated from the published Table 1."""

import numpy as np
import polars as pl

from assaystat.models.outbreak.agent_model import INCUBATION, SYMPTOMS
from assaystat.models.outbreak.published import PUBLISHED


def simulated(random: np.random.Generator, size: int = 529) -> pl.DataFrame:
    """Table 1's mix of agents. Values are independent, with its means and standard deviations.

    Incubation times are gamma and shares are beta. An agent that was seen once has its one row.
    """
    profiles = [each for each in PUBLISHED.profiles for _ in range(each.count)]
    rows = []
    for at in random.permutation(max(size, len(profiles)))[:size]:
        profile = profiles[at % len(profiles)]
        values = dict(profile.mean)
        for name, sd in profile.sd.items():
            mean = values[name]
            if name == INCUBATION:
                values[name] = random.gamma((mean / sd) ** 2, sd**2 / mean)
            else:
                weight = (mean * (100 - mean) / sd**2 - 1) / 100
                values[name] = 100 * random.beta(mean * weight, (100 - mean) * weight)
        rounded = [round(float(values[name]), 1) for name in (INCUBATION, *SYMPTOMS)]
        rows.append((int(random.integers(1954, 2017)), profile.agent, *rounded))
    names = ["year", "agent", "incubation_hours", *SYMPTOMS]
    return pl.DataFrame(rows, names, orient="row").sort("year", maintain_order=True)
