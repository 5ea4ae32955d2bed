"""Blind comparisons: making a study, taking votes, and saying what they prove."""
