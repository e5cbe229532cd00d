"""The markup, styles and scripts of the pages."""
