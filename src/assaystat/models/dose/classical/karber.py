"""LC50s that assume no curve: Spearman-Karber, plain or trimmed, and the graphical estimate.

Mortality is smoothed to rise, corrected for the control's by Abbott's formula, and joined by
straight lines in log dose. That is a distribution of tolerances, and the LC50 is its trimmed mean.
It is infinite where mortality never reaches a half, and 0 where it starts above a half.
"""

import numpy as np

from assaystat.core.arrays import Floats, ratio
from assaystat.models.dose.assays import Assays, Concentrations, Spread
from assaystat.models.dose.classical.interpolation import falling_means

_EPA_MULTIPLIER = 2.0  # standard errors: the EPA's limits use this in place of 1.96
_ROUNDING = 1e-12


def spearman_karber(
    assays: Assays, spread: Spread, trim: float | None = None
) -> tuple[Concentrations, Floats]:
    """The LC50 and the share trimmed from each tail, by default the least that the data need.

    The LC50 is NaN where they need more than `trim`, and the trim is NaN where there is no LC50.
    """
    log_dose, mortality, total = _adjusted(assays)
    needed = np.maximum(mortality[:, 0], 1 - mortality[:, -1])
    used = np.minimum(needed, 0.5) if trim is None else np.full(len(assays), trim)
    used = np.where(needed <= used + _ROUNDING, used, np.nan)
    mean, gradient = _trimmed_mean(log_dose, mortality, used[:, None])
    # The EPA divides by n - 1 in the plain method, and by n in the trimmed one.
    divisor = np.maximum(total - (used == 0)[:, None], 1)
    variance = (gradient**2 * mortality * (1 - mortality) / divisor).sum(axis=1)
    se = np.sqrt(np.where(variance > 0, variance * spread.dispersion, np.nan))
    margin = np.maximum(spread.critical_value(), _EPA_MULTIPLIER) * se
    estimate = np.select(
        [mortality[:, -1] < 0.5 - _ROUNDING, mortality[:, 0] > 0.5 + _ROUNDING],
        [np.inf, 0],
        np.exp(mean),
    )
    with np.errstate(over="ignore"):
        return Concentrations(estimate, np.exp(mean - margin), np.exp(mean + margin)), used


def graphical(assays: Assays) -> Concentrations:
    """Where the lines cross 50%: the median, which is all that the fullest trim leaves."""
    return spearman_karber(assays, Spread.known(len(assays)), trim=0.5)[0]


def _adjusted(assays: Assays) -> tuple[Floats, Floats, Floats]:
    """Log dose, mortality and organisms. The control and padding repeat their neighbours."""
    survival = falling_means(assays.response, assays.total)
    has_control = assays.dose[:, :1] == 0
    control = np.where(has_control, survival[:, :1], 1)
    mortality = 1 - survival / np.where(control > 0, control, np.nan)
    last = assays.groups[:, None] - 1
    treated = np.arange(len(assays))[:, None], np.clip(range(survival.shape[1]), has_control, last)
    return np.log(assays.dose[treated]), mortality[treated], assays.total[treated]


def _trimmed_mean(log_dose: Floats, mortality: Floats, trim: Floats) -> tuple[Floats, Floats]:
    """The mean log tolerance, and how fast it falls with each mortality."""
    width, start, rise = np.diff(log_dose), mortality[:, :-1], np.diff(mortality)
    # How far along each line it enters and leaves the untrimmed band.
    sloped = rise > _ROUNDING
    enters = np.where(sloped, ratio(trim - start, rise).clip(0, 1), start <= trim + _ROUNDING)
    leaves = np.where(
        sloped, ratio(1 - trim - start, rise).clip(0, 1), start < 1 - trim - _ROUNDING
    )
    middle, inside = (enters + leaves) / 2, width * (leaves - enters)
    band = np.where(trim > 0.5 - _ROUNDING, 0, 1 - 2 * trim)
    surviving = 0.5 - ratio(start + middle * rise - 0.5, band)
    mean = log_dose[:, 0] + (width * enters + inside * surviving).sum(axis=1)
    gradient = np.zeros_like(mortality)
    gradient[:, :-1] += inside * (1 - middle)
    gradient[:, 1:] += inside * middle
    # With one dose inside the band, the EPA's program adds a term that the derivative subtracts.
    # Its limits are then a little wider, and they are the ones that a regulator will compare.
    lone = (inside > 0).sum(axis=1, keepdims=True) == 2
    gradient[:, 1:] += lone * (inside > 0) * width * enters**2
    return np.where(np.isnan(trim[:, 0]), np.nan, mean), ratio(gradient, band)
