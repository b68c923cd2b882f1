"""The threshold publication's findings beside ours, each averaged over the cells that it names."""

from collections.abc import Iterator

from benchmarks.studies import study

PAGE = "studies.md"
HEADER = ("Finding", "Published", "Here")

STEEP = {"truth": "nec", "slope": 10}
SMOOTH = {"truth": "log-logistic", "slope": 10}
SIX, SIXTEEN = {"design": "categorical"}, {"design": "continuous"}

# The finding, what was published, and the table, column and rows that hold ours.
FINDINGS = [
    (
        "Bias of the EC50 under a true threshold",
        "positive",
        "accuracy",
        "bias",
        {"truth": "nec", "quantity": "EC50"},
    ),
    (
        "Bias of the EC5 under a true threshold",
        "negative",
        "accuracy",
        "bias",
        {"truth": "nec", "quantity": "EC5"},
    ),
    (
        "Bias of the piecewise threshold",
        "negative",
        "accuracy",
        "bias",
        {"truth": "nec", "method": "piecewise"},
    ),
    (
        "RMSE of EC5 over Bayesian NEC, steep threshold, categorical",
        "1.64",
        "method_ratios",
        "ratio",
        {**STEEP, **SIX, "method": "EC5 / nec-bayes"},
    ),
    (
        "RMSE of EC5 over NEC, shallow threshold",
        "under 1",
        "method_ratios",
        "ratio",
        {"truth": "nec", "slope": 3, "method": "EC5 / nec"},
    ),
    (
        "RMSE of NEC over Bayesian NEC, steep threshold, continuous",
        "1.67",
        "method_ratios",
        "ratio",
        {**STEEP, **SIXTEEN, "method": "nec / nec-bayes"},
    ),
    (
        "RMSE of categorical over continuous, Bayesian NEC, steep threshold",
        "1.31",
        "design_ratios",
        "ratio",
        {**STEEP, "method": "nec-bayes"},
    ),
    (
        "The same for the maximum-likelihood NEC",
        "under 1",
        "design_ratios",
        "ratio",
        {**STEEP, "method": "nec"},
    ),
    (
        "The same for the EC10 of a steep smooth curve",
        "0.62 to 0.84",
        "design_ratios",
        "ratio",
        {**SMOOTH, "quantity": "EC10"},
    ),
    (
        "True threshold chosen by AIC, continuous",
        "0.663",
        "selection",
        "lowest",
        {"truth": "nec", **SIXTEEN, "method": "nec"},
    ),
    (
        "True threshold chosen by AIC, categorical",
        "0.406",
        "selection",
        "lowest",
        {"truth": "nec", **SIX, "method": "nec"},
    ),
    (
        "True threshold with an AIC weight of 0.9",
        "usually under 0.05",
        "selection",
        "strong",
        {"truth": "nec", "method": "nec"},
    ),
    (
        "True threshold chosen by DIC, steep, continuous",
        "0.726",
        "selection",
        "lowest",
        {**STEEP, **SIXTEEN, "method": "nec-bayes"},
    ),
    (
        "Spurious threshold chosen by DIC, steep, categorical",
        "0.879",
        "selection",
        "lowest",
        {**SMOOTH, **SIX, "method": "nec-bayes"},
    ),
    (
        "True threshold chosen by the piecewise logit, steep, continuous",
        "0.927",
        "selection",
        "lowest",
        {**STEEP, **SIXTEEN, "method": "piecewise"},
    ),
    (
        "Spurious threshold chosen by it, steep, continuous",
        "0.921",
        "selection",
        "lowest",
        {**SMOOTH, **SIXTEEN, "method": "piecewise"},
    ),
]


def run() -> Iterator[tuple[str, ...]]:
    report = study("threshold")[0]
    for finding, published, table, column, rows in FINDINGS:
        cells = report[table].filter(**rows)
        error = (cells[f"{column}_mc_error"] ** 2).sum() ** 0.5 / len(cells)
        yield finding, published, f"{cells[column].mean():.3f} ± {error:.1g}"
