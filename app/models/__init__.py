"""Training, adapting and managing models."""
