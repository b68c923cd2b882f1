"""The words that readers see for the columns of an ECOFF analysis."""

from assaystat.core.result import Headings, Share

HEADINGS: Headings = {
    "n": "Isolates",
    "estimate": "Unrounded cut-off",
    "wild_type_share": Share("Wild type"),
    "percent": "Wild type held (%)",
}
