"""The parts of every network that spells: an alphabet, attention, decoders, and how to run them."""
