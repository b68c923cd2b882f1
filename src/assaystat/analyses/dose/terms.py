"""What a test's doses, response and figures are called in sentences and on charts."""

import re
from dataclasses import dataclass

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
