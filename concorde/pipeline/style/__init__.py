"""Gender, politeness and tense: reading them from a text, and making a text keep to them."""
