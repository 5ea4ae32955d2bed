"""Batch answering: a table in, and the same table out with the answers beside it."""
