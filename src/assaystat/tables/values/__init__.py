"""From one cell's text to what it stands for."""
