"""Chart descriptions laid out as drawings, then written as SVG or painted by matplotlib."""
