"""Users' files, as lines of text or as tables."""
