"""Simulated ciprofloxacin MICs of sequenced isolates. With seed 0, examples/genotypes.csv."""

import numpy as np
import polars as pl

from benchmarks import mics

WILD_TYPE, SPREAD = -6.3, 0.6  # log2 mg/L
EFFECTS = {"gyrA_S83L": 3.5, "gyrA_D87N": 2.0, "parC_S80I": 1.5, "qnrS1": 4.0, "blaTEM-1": 0.0}


def simulated(random: np.random.Generator, size: int = 400) -> pl.DataFrame:
    """The second mutations arise only after the first, and a tenth were not sequenced."""
    carried = random.random((size, len(EFFECTS))) < (0.35, 0.4, 0.5, 0.12, 0.3)
    carried[:, 1:3] &= carried[:, :1]
    mic = random.normal(WILD_TYPE + carried @ list(EFFECTS.values()), SPREAD)
    lists = [";".join(np.compress(own, list(EFFECTS))) or "none" for own in carried]
    return pl.DataFrame(
        {
            "isolate": [f"E{number:03}" for number in range(1, size + 1)],
            "mic": mics.reported(mic, -7, 3),
            "genes": np.where(random.random(size) < 0.1, "not sequenced", lists),
        }
    )
