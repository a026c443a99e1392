"""Models that find what is rare in an image."""
