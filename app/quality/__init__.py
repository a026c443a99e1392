"""The Quality workspace."""
