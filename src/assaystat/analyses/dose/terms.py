"""What a test's doses, response and figures are called in sentences and on charts."""

import math
import re
from dataclasses import dataclass

from assaystat.core.wording import number, plain_number
from assaystat.tables.columns.dose_layout import DoseLayout

# Organisms out of a total may be immobile or unhatched too: only these headers mean death.
_OF_DEATH = re.compile(r"surv|alive|living|dead|death|died|mort|kill|lethal", re.IGNORECASE)


@dataclass(frozen=True)
class DoseTerms:
    dose: str
    response: str
    unit: str
    lethal: bool

    @classmethod
    def of(cls, layout: DoseLayout, unit: str, quantal: bool) -> DoseTerms:
        stacking = layout.source.cells.stacking
        header = " ".join(stacking.labels) if stacking else layout.value
        died = bool(_OF_DEATH.search(header) or (layout.wide and layout.outcome == "alive"))
        response = layout.label
        if quantal:
            response = "Survival" if died else "Not affected"
        return cls(layout.dose, response, unit, quantal and died)

    def spoken(self, quantity: str) -> str:
        """An ECx for mortality is an LCx."""
        return f"L{quantity[1:]}" if self.lethal and quantity.startswith("EC") else quantity


def dose_text(value: float, unit: str = "") -> str:
    """A tested dose as it was given, and any other to three digits."""
    short = float(f"{value:.6g}")
    text = plain_number(short) if math.isclose(short, value, rel_tol=1e-10) else number(value, 3)
    return f"{text} {unit}" if unit else text
