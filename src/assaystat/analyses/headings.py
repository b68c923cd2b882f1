"""The words that readers see for a column's name, where several analyses share them.

A key is a column, or `table.column`. A name that is not here is shown with spaces for underscores.
"""

from dataclasses import replace

from assaystat.core.result import Headings, Share, Table

_LOWER, _UPPER = "Lower 95% limit", "Upper 95% limit"


def limits_of_shares(*tables: str) -> Headings:
    limits = {"lower": Share(_LOWER), "upper": Share(_UPPER)}
    return {f"{table}.{name}": words for table in tables for name, words in limits.items()}


SHARED: Headings = {
    "n": "Number",
    "lower": _LOWER,
    "upper": _UPPER,
    "se": "Standard error",
    "sd": "Standard deviation",
    "df": "Degrees of freedom",
    "p_value": "p-value",
    "adjusted_p_value": "Adjusted p-value",
    "chi_squared": "Chi-squared",
    "loglik": "Log-likelihood",
    "minus2_loglik": "-2 log-likelihood",
    "aicc": "AICc",
    "weight": Share("Weight"),
    "probability": Share("Probability"),
    "share": Share("Share"),
}

SURVEILLANCE: Headings = {
    "n": "Isolates",
    "share_below": Share("Below the cut-off"),
    "share_above": Share("Above the cut-off"),
    "share_undetermined": Share("Share undetermined"),
    "share_at_least": Share("Resistant, at least"),
    "share_at_most": Share("Resistant, at most"),
    "share.fitted": Share("Fitted share"),
    "cutoff_source": "Source of the cut-off",
    "lowest": "Lowest tested",
    "highest": "Highest tested",
    "percent_undetermined": "Undetermined (%)",
    "distribution.lower": f"{_LOWER} (%)",
    "distribution.upper": f"{_UPPER} (%)",
    **{
        name: f"{call.capitalize()}{words} (%)"
        for call in ("susceptible", "intermediate", "resistant")
        for name, words in {
            f"percent_{call}": "",
            f"percent_{call}_most": ", at most",
            f"{call}_lower": ", lower limit",
            f"{call}_upper": ", upper limit",
        }.items()
    },
    "few": "Few isolates",
    "multidrug.n": "Isolates tested",
    "at_most": Share("Share, at most"),
    "both": "Resistant to both",
    "share_multidrug": Share("Share multidrug-resistant"),
    "share_fully_susceptible": Share("Share fully susceptible"),
    **limits_of_shares("share", "multidrug"),
}


def with_headings(table: Table, of_analysis: Headings, groups: tuple[str, ...]) -> Table:
    """The analysis's words, then the table's own. Groups keep their names."""
    known = {**SHARED, **of_analysis}
    prefix = f"{table.name}."
    own = {name.removeprefix(prefix): known[name] for name in known if name.startswith(prefix)}
    as_written = {name: name for name in groups if name in known}
    return replace(table, headings={**known, **own, **table.headings, **as_written})


def in_unit(unit: str | None, **headings: str) -> Headings:
    """Headings for an estimate, its limits and other columns, all in one unit."""
    words = {"estimate": "Estimate", "lower": _LOWER, "upper": _UPPER, **headings}
    return {name: f"{text} ({unit})" if unit else text for name, text in words.items()}
