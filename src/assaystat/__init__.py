"""Statistics of dilution and dose assays."""

from assaystat import outbreak as outbreak
from assaystat import simulate as simulate
from assaystat.core.errors import InputError as InputError
from assaystat.core.version import __version__ as __version__
lazy from assaystat.analyses.dose import dose as dose
lazy from assaystat.analyses.ecoff import ecoff as ecoff
lazy from assaystat.analyses.regress import regress as regress
lazy from assaystat.analyses.screen import screen as screen
lazy from assaystat.analyses.trend import trend as trend
lazy from assaystat.models.ecoff.t_mixture.distribution import TMixture as TMixture
lazy from assaystat.report import Report as Report
