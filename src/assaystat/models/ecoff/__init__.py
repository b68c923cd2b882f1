"""Where the wild type ends."""
