"""The words that readers see for the columns of the simulations."""

from assaystat.analyses.headings import SHARED
from assaystat.core.result import Headings, Share

_FIGURES: Headings = {
    "rmse": "Root mean squared error",
    "hdi_lower": "Range, lower end",
    "hdi_upper": "Range, upper end",
    "within_factor": "Within a factor of",
    "left_share": Share("Of those, censored below"),
    "selection.lowest": Share("Chosen"),
    **{
        name: Share(name.replace("_", " ").capitalize())
        for name in (
            *("power", "false_alarms", "coverage", "excluded", "rejected", "unbounded"),
            *("strong", "strongly_smooth", "censored", "share_within_0.10"),
        )
    },
}
# Each simulated figure is followed by its error, which is written as the figure is.
HEADINGS: Headings = {
    **_FIGURES,
    **{
        f"{name}_mc_error": type(words)(f"{words}, simulation error")
        for name, words in {**SHARED, **_FIGURES}.items()
    },
}
