"""The figures of "Achieving Morphological Agreement with Concorde". Accuracies are of words and of sentences."""

SUBTITLES = {  # table 1
    "ru": {
        "concorde": (85.18, 53.97),
        "char": (75.88, 44.97),
        "bigram": (49.75, 37.29),
        "hierarchical": (77.73, 46.26),
    },
    "fr": {
        "concorde": (87.90, 56.86),
        "char": (83.10, 50.50),
        "bigram": (53.08, 40.35),
        "hierarchical": (83.03, 50.52),
    },
    "pl": {
        "concorde": (79.76, 44.93),
        "char": (70.41, 38.02),
        "bigram": (44.07, 31.10),
        "hierarchical": (70.71, 38.31),
    },
}
DIALOGUES = {  # table 5
    "concorde": (81.51, 43.75),
    "q-concorde": (83.13, 48.10),
    "char": (72.83, 38.88),
    "bigram": (48.58, 36.63),
    "hierarchical": (74.99, 35.2),
}
COST = {  # table 9: millions of parameters, and milliseconds to train on a batch of 16 and to predict it
    "concorde": (32, 190, 128),
    "q-concorde": (35, 285, 147),
    "char": (26, 410, 153),
    "bigram": (54, 284, 142),
    "hierarchical": (36, 379, 146),
}
REDUCTION = {"ru": 2.4, "fr": 1.8, "pl": 2.5}
