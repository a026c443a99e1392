"""Opening and saving studies from the File menu."""
