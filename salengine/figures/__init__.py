"""Colour scales, charts and grids of images, drawn alike for notebooks, the window and reports."""
