"""Why a model predicts what it does: the Semantics workspace, and explanations in Explore."""
