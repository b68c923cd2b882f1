"""Species sensitivity distributions."""
