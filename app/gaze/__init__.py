"""Filtering gaze, and replaying it."""
