"""Saliency Studio's engine: everything but the window."""
