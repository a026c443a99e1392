"""The Rank workspace: all images by their scores."""
