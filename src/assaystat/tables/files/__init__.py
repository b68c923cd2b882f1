"""From a file or frame to a table of cells."""
