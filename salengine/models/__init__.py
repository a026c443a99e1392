"""Saliency models, and what runs and caches them."""
