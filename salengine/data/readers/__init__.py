"""One module for each format of fixation file."""
