"""The piecewise logit."""
