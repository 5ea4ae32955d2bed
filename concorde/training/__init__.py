"""Corpora, the training loop, recipes and evaluation."""
