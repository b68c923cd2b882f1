"""The words that readers see for a column's name.

A key is a column, or `table.column`. A name that is not here is shown with spaces for underscores.
"""

from dataclasses import replace

from assaystat.core.result import Headings, Share, Table

_LOWER, _UPPER = "Lower 95% limit", "Upper 95% limit"


def _limits_of_shares(*tables: str) -> Headings:
    limits = {"lower": Share(_LOWER), "upper": Share(_UPPER)}
    return {f"{table}.{name}": words for table in tables for name, words in limits.items()}


_SHARED: Headings = {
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

_SURVEILLANCE: Headings = {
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
    **_limits_of_shares("share", "multidrug"),
}

_ECOFF: Headings = {
    "n": "Isolates",
    "estimate": "Unrounded cut-off",
    "wild_type_share": Share("Wild type"),
    "percent": "Wild type held (%)",
}

_REGRESS: Headings = {
    "n": "Results",
    "se_uncorrected": "Uncorrected standard error",
    "log_scale_se": "Standard error of log scale",
    "fold_changes.estimate": "Fold change",
    "odds_ratios.estimate": "Odds ratio",
    "cutoff": "Cut-off",
    "share_above": Share("Above the cut-off"),
    **_limits_of_shares("predictions"),
}

_OUTBREAK: Headings = {
    "support": Share("Support"),
    "exposed_ill": "Exposed and ill",
    "unexposed_ill": "Unexposed and ill",
    "exposed_ill_percent": "Exposed, ill (%)",
    "unexposed_ill_percent": "Unexposed, ill (%)",
    "odds_lower": "Odds ratio, lower limit",
    "odds_upper": "Odds ratio, upper limit",
    "attack_rate_exposed": Share("Attack rate, exposed"),
    "attack_rate_unexposed": Share("Attack rate, unexposed"),
    "cases_exposed": Share("Cases exposed"),
    "controls_exposed": Share("Controls exposed"),
    "percent": "Share (%)",
    "mean_incubation": "Mean incubation (hours)",
    "width_hours": "Width (hours)",
    "first": Share("Ranked first"),
    "top_two": Share("In the top two"),
    "top_three": Share("In the top three"),
    "clear_n": "With a clear lead",
    "clear_first": Share("Of those, ranked first"),
    "class_first": Share("Class ranked first"),
    "agreement": Share("Agreement"),
    "lead": Share("Lead"),
    "incubation": "Incubation (hours)",
    **{f"{name}.n": "Outbreaks" for name in ("agreement", "validation", "periods", "profiles")},
    **{f"calibration.{n}": Share(n.capitalize()) for n in ("from", "to", "predicted", "observed")},
}

_DOSE: Headings = {
    "effect": Share("Effect"),
    "effect_at_noec": Share("Effect at the NOEC"),
    "smallest_detectable_effect": Share("Smallest detectable effect"),
    "pearson_per_df": "Pearson chi-squared / df",
}

_SIMULATE: Headings = {
    "rmse": "Root mean squared error",
    "hdi_lower": "Range, lower end",
    "hdi_upper": "Range, upper end",
    "within_factor": "Within a factor of",
    "left_share": Share("Of those, censored below"),
    "selection.lowest": Share("Lowest"),
    **{
        name: Share(name.replace("_", " ").capitalize())
        for name in (
            *("power", "false_alarms", "coverage", "excluded", "rejected", "unbounded"),
            *("strong", "strongly_smooth", "censored", "share_within_0.10"),
        )
    },
}
# Each simulated figure is followed by its error, which is written as the figure is.
_SIMULATE = {
    **_SIMULATE,
    **{
        f"{name}_mc_error": type(words)(f"{words}, simulation error")
        for name, words in {**_SHARED, **_SIMULATE}.items()
    },
}

_BY_PACKAGE = frozendict(
    trend=_SURVEILLANCE,
    screen=_SURVEILLANCE,
    antibiogram=_SURVEILLANCE,
    ecoff=_ECOFF,
    regress=_REGRESS,
    outbreak=_OUTBREAK,
    dose=_DOSE,
    ssd=_limits_of_shares("affected"),
    simulate=_SIMULATE,
)


def with_headings(table: Table, module: str, groups: tuple[str, ...]) -> Table:
    """The words of the analysis in `module`, then the table's own. Groups keep their names."""
    package = module.removeprefix("assaystat.analyses.").partition(".")[0]
    known = {**_SHARED, **_BY_PACKAGE.get(package, {})}
    prefix = f"{table.name}."
    own = {name.removeprefix(prefix): known[name] for name in known if name.startswith(prefix)}
    as_written = {name: name for name in groups if name in known}
    return replace(table, headings={**known, **own, **table.headings, **as_written})


def in_unit(unit: str | None, **headings: str) -> Headings:
    """Headings for an estimate, its limits and other columns, all in one unit."""
    words = {"estimate": "Estimate", "lower": _LOWER, "upper": _UPPER, **headings}
    return {name: f"{text} ({unit})" if unit else text for name, text in words.items()}
