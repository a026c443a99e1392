"""The order and timing of fixations, predicted from any static map."""
