"""Colour scales, figures and tables of results, and the reports that hold them."""
