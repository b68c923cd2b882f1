"""Change in an MIC distribution over time."""
