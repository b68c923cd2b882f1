"""Bayesian curves, by quadrature."""
