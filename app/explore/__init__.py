"""The Explore workspace: one image with its layers."""
