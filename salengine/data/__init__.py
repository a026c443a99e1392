"""Images, fixations, regions and the readers of their files."""
