"""What a design will be able to show."""

lazy from assaystat.analyses.simulate.censoring import censoring as censoring
lazy from assaystat.analyses.simulate.threshold import threshold as threshold
lazy from assaystat.analyses.simulate.trend import trend as trend
