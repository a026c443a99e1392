"""Colour scales and pictures of results."""
