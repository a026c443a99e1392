"""Semantic weights under several conditions, side by side."""
