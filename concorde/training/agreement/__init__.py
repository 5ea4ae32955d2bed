"""Training agreement: its examples, and a task for each kind of model."""
