"""The saved study, and comparisons between groups."""
