"""The words that readers see for the columns of the outbreak analyses."""

from assaystat.core.result import Headings, Share

HEADINGS: Headings = {
    "support": Share("Support"),
    "exposed_ill": "Exposed and ill",
    "unexposed_ill": "Unexposed and ill",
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
