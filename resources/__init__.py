"""Files that ship with Saliency Studio."""
