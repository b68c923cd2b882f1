"""Curves with a plateau, hormesis or a fixed floor, by one general fitter."""
