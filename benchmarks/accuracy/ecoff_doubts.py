"""How often the answer doubts its cut-off, where that agrees with EUCAST's and where not."""

from collections.abc import Iterator

import numpy as np

from assaystat.core.scale import MICS, ZONES
from assaystat.models.ecoff.doubts import doubts_of
from assaystat.models.ecoff.estimator import EcoffSettings
from assaystat.models.ecoff.study import EcoffStudy
from benchmarks import eucast

HEADER = ("Default against EUCAST", "Distributions", "Given a range", "It holds EUCAST's")
# The misses that still count as agreement.
SCALES = [(MICS, "MIC", 1, "one dilution"), (ZONES, "Zone", 2, "2 mm")]


def run() -> Iterator[tuple[str, ...]]:
    for scale, kind, reach, words in SCALES:
        found = []
        for each in eucast.decisions(scale):
            study = EcoffStudy(each.results, EcoffSettings(guessed_ends=each.guessed_ends))
            if not study.cutoff.reason:
                doubts = doubts_of(study)
                span = doubts.span
                holds = span is not None and span[0] <= each.ecoff <= span[1]
                found.append((abs(doubts.cutoff - each.ecoff) <= reach, span is not None, holds))
        agrees, doubted, held = np.array(found).T
        for label, among in ((f"within {words}", agrees), ("further off", ~agrees)):
            given = f"{doubted[among].sum()} ({doubted[among].mean():.0%})"
            yield f"{kind}, {label}", str(among.sum()), given, str(held[among].sum())
