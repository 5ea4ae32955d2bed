"""Which known word a new Polish one inflects like."""

import regex

# An ending, the model word, and how many of its last letters belong to the ending. The first that fits applies.
_MODELS = [
    (regex.compile(ending + "$"), model, cut)
    for ending, model, cut in [
        ("ować", "kupować", 4), ("nąć", "pchnąć", 3), ("ać", "czytać", 2), ("ić", "bronić", 2),
        ("yć", "liczyć", 2), ("eć", "siwieć", 2), ("ość", "radość", 3), ("(?:an|en|c)ie", "zdanie", 2),
        ("ski", "morski", 3), ("cki", "grecki", 3), ("ki", "wysoki", 2), ("ny", "ładny", 2), ("y", "nowy", 1),
        ("[csz]ja", "lekcja", 2), ("ia", "teoria", 2), ("[^aeiouy]ka", "matka", 2), ("ka", "apteka", 2),
        ("ga", "waga", 2), ("ra", "kamera", 2), ("ta", "gazeta", 2), ("da", "metoda", 2),
        ("(?:c|cz|sz|rz|ż)a", "ulica", 1), ("la", "sala", 1), ("a", "mapa", 1),
        ("ko", "boisko", 1), ("o", "drzewo", 1), ("um", "muzeum", 2),
        ("ek", "kotek", 2), ("[kg]", "pociąg", 0), ("ch", "dach", 0), ("r", "komputer", 1), ("st", "test", 2),
        ("t", "bilet", 1), ("d", "układ", 1), ("(?:sz|cz|rz|[cżlj])", "klucz", 0), ("[bfmnpswz]", "program", 0),
    ]
]  # fmt: skip


def model_word(lemma: str) -> tuple[str, int] | None:
    """The model for a lemma, and the length of the ending in which they may differ."""
    return next(((model, cut) for ending, model, cut in _MODELS if len(lemma) > 3 and ending.search(lemma)), None)
