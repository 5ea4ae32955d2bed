"""An owner's questions and answers, and finding the one that a message asks."""
