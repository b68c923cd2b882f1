"""The words that readers see for the columns of a dose-response analysis."""

from assaystat.core.result import Headings, Share

HEADINGS: Headings = {
    "effect": Share("Effect"),
    "effect_at_noec": Share("Observed effect at the NOEC"),
    "smallest_detectable_effect": Share("Smallest detectable effect"),
    "pearson_per_df": "Pearson chi-squared / df",
}
