"""Reinflection: from some forms of a word, with their tags, to the form that has another tag."""
