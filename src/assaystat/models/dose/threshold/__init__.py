"""Curves that are level up to a threshold."""
