"""Training and adapting factorized models."""
