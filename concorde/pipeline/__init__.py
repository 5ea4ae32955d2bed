"""The networks, decoding, ranking, agreement, and the model folder."""
