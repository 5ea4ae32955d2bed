"""Polish, on Morfeusz and its dictionary, SGJP."""
