"""The words that readers see for the columns of a regression."""

from assaystat.analyses.headings import limits_of_shares
from assaystat.core.result import Headings, Share

HEADINGS: Headings = {
    "n": "Results",
    "se_uncorrected": "Uncorrected standard error",
    "log_scale_se": "Standard error of log scale",
    "fold_changes.estimate": "Fold change",
    "odds_ratios.estimate": "Odds ratio",
    "cutoff": "Cut-off",
    "share_above": Share("Above the cut-off"),
    **limits_of_shares("predictions"),
}
