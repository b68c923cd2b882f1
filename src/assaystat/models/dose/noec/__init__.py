"""Tests of each dose against the control."""
