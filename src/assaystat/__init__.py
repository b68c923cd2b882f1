"""Statistics of dilution and dose assays."""

# Each analysis here becomes a command and a form. The page shows them in this order.
# isort: off
lazy from assaystat.analyses.trend import trend as trend
lazy from assaystat.analyses.ecoff import ecoff as ecoff
lazy from assaystat.analyses.regress import regress as regress
lazy from assaystat.analyses.screen import screen as screen
lazy from assaystat.analyses.antibiogram import antibiogram as antibiogram
from assaystat import outbreak as outbreak
lazy from assaystat.analyses.dose import dose as dose
lazy from assaystat.analyses.ssd import ssd as ssd
from assaystat import simulate as simulate

# isort: on
lazy from assaystat.core.errors import InputError as InputError
lazy from assaystat.core.version import __version__ as __version__
lazy from assaystat.models.ecoff.t_mixture.distribution import TMixture as TMixture
lazy from assaystat.report import Report as Report

# Not an assignment, which type checkers would take for an empty list.
globals().update(__all__=[*(name for name in globals() if not name.startswith("_")), "__version__"])
