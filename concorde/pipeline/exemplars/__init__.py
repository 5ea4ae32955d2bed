"""Stored exchanges, and finding those nearest to a message."""
