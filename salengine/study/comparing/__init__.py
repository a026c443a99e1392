"""Dividing the data of a study into conditions, and running a comparison of them."""
