"""What a design will be able to show."""

# isort: off
lazy from assaystat.analyses.simulate.threshold import threshold as threshold
lazy from assaystat.analyses.simulate.trend import trend as trend
lazy from assaystat.analyses.simulate.censoring import censoring as censoring

globals().update(__all__=[name for name in globals() if not name.startswith("_")])
