"""The import dialog, and downloads of public data sets."""
