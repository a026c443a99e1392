"""Trained models whose prediction is a weighted sum of bases (Chen, Jiang and Zhao 2023)."""
