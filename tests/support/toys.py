"""Tiny corpora and recipes, on which training takes seconds."""

import json

NOUNS = [
    ("кошка", "кошку", "кошки"),
    ("книга", "книгу", "книги"),
    ("машина", "машину", "машины"),
    ("лампа", "лампу", "лампы"),
]
NOUNS += [
    ("роза", "розу", "розы"),
    ("шляпа", "шляпу", "шляпы"),
    ("лодка", "лодку", "лодки"),
    ("карта", "карту", "карты"),
]
SENTENCES = [line for a, b, c in NOUNS for line in (f"Это {a}.", f"Я вижу {b}.", f"У меня нет {c}.", f"Мы купили {b}.")]
DIALOGUES = [
    turns
    for a, b, c in NOUNS
    for turns in (
        [f"где {a}", f"Твоя {a} на складе номер пять."],
        [f"купил {b}", f"Покажешь {b}?"],
        [f"нет {c}", f"Жаль, без {c} плохо."],
    )
]
SITUATIONS = [
    {"situation": "bought", "kind": "good_news", "replies": ["С покупкой!", "Поздравляю с {ablt}!"]},
    {"situation": "lacks", "kind": "bad_news", "replies": ["Без этого плохо."]},
    *(
        record
        for when in ("", "вот", "сегодня", "опять", "кстати", "ну", "теперь")
        for _, b, c in NOUNS
        for record in (
            {"situation": "bought", "message": f"{when} купил {b} себе", "topic": b},
            {"situation": "lacks", "message": f"{when} нет {c}", "earlier": "привет", "after": "Как дела?"},
        )
    ),
]
NETWORKS = {
    "reinflection": "width = 16\nlayers = 1\n",
    "agreement": "width = 32\nrecurrent_width = 16\nlayers = 1\nlemma_width = 16\n",
    "situations": "width = 32\nrecurrent_width = 16\nlayers = 1\nlemma_width = 16\n",
    "chatbot": "width = 32\ninner_width = 32\nencoder_layers = 1\ndecoder_layers = 1\n",
}


def write_toy(folder, kind, epochs=12):
    """A corpus and a recipe for a kind of model."""
    corpus, recipe = folder / ("toy.jsonl" if kind in ("chatbot", "situations") else "toy.txt"), folder / f"{kind}.toml"
    lines = {
        "agreement": SENTENCES * 4,
        "chatbot": [json.dumps({"turns": turns}) for turns in DIALOGUES],
        "situations": list(map(json.dumps, SITUATIONS)),
        "reinflection": [f"{forms[0]}\t{form}\tN;{i}" for forms in NOUNS for i, form in enumerate(forms)],
    }[kind]
    corpus.write_text("\n".join(lines), "utf-8")
    schedule = f"epochs = {epochs}\nbatch_tokens = 60\nlearning_rate = 0.02\n"
    recipe.write_text(f"[schedule]\n{schedule}[network]\n{NETWORKS[kind]}")
    return corpus, recipe
