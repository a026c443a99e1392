"""Help, and what happens when something unexpected goes wrong."""
