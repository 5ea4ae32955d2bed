"""What each feature is given."""

from collections.abc import Sequence

from benchmarks.counts import ADJECTIVES, NOUNS
from concorde import get_normalizer

SENDERS = "Анна Петрова", "Иван Сергеевич", "Мария", "Олег Смирнов"
CASES = "GEN", "DAT", "ACC", "INS", "ESS"


def inputs_for(feature: str, texts: Sequence[str]) -> list[str]:
    """As many lines as there are texts, in the form that the feature's command reads."""
    normalizer, nouns = get_normalizer("ru"), NOUNS.split()
    if feature in ("agree", "predict"):
        lemmas = (normalizer.normalize(text) for text in texts)
        if feature == "agree":
            return [" ".join(line).replace("{", "(").replace("}", ")") for line in lemmas]
        return [" ".join([*text.split()[:3], max(line, key=len)]) for text, line in zip(texts, lemmas, strict=True)]
    if feature == "template":
        return [
            f"У вас {i} {{{ADJECTIVES[i % 5]}}} {{{nouns[i % len(nouns)]}}} от {{{SENDERS[i % 4]}}}"
            for i in range(len(texts))
        ]
    if feature == "reinflect":
        words = {normalizer.lookup(token) for text in texts for token in normalizer.tokenize(text)}
        known = sorted(word for word in words if word.isalpha() and {"NOUN", "nomn"} <= normalizer.grammemes(word))
        return [
            f"pos=N,case={CASES[i // len(known) % 5]},num={'SG' if i % 2 else 'PL'}\tpos=N,case=NOM,num=SG\t"
            + known[i % len(known)]
            for i in range(len(texts))
        ]
    return list(texts)
