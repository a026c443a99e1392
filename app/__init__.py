"""Saliency Studio's window."""
