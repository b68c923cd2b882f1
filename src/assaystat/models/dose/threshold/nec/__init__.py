"""The no-effect concentration."""
