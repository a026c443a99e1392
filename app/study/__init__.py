"""What is open, and keeping it as a study."""
