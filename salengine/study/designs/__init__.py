"""Comparing the variants of a design by whether their areas will be seen."""
