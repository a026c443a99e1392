"""Data quality, and tests between groups and conditions."""
