"""Whole surveillance exports: their layouts, drugs, species and problems."""
