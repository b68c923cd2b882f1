"""The estimators of the EPA's manuals."""
