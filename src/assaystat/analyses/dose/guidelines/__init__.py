"""Test guidelines: what each derives and reports, and whether a test is valid by it."""
