"""Attack rates, and classifiers of an outbreak's agent."""
