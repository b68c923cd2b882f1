"""HingeCurves that are level up to a threshold."""
