"""The seq2seq on lemmas: p(reply | message), with or without an exemplar, and p(message | reply)."""
