"""Merged rows, and the counts in intervals that they stand for."""
