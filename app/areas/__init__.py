"""Drawing and measuring areas of interest."""
