"""Why a model predicts what it does: bases aligned with concepts."""
