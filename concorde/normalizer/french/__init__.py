"""French, on the word list of simplemma and a conjugator of our own."""
