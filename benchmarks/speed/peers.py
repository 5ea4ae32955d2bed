"""The baselines. Each is a function from a batch of lines to anything."""

import os
import re
import tempfile
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Work = Callable[[Sequence[str]], object]

PIECES, WIDTH, HEADS, LAYERS = 16_000, 320, 5, (4, 3)
BEAM, SOURCE, REPLY = 16, 6, 10
LETTERS = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя-"


def mmi_decoding(device: str) -> Work:
    """CTranslate2 in int8, with random weights: a beam over ten pieces, and the backward score of its replies.

    Whatever the line, the engine is given six pieces, and does no tokenising, retrieval or inflection.
    """
    import ctranslate2

    chance, names = np.random.default_rng(0), ["<unk>", "<s>", "</s>", *map(str, range(PIECES - 3))]
    with tempfile.TemporaryDirectory() as folder:
        _random_transformer(chance, names).save(folder)
        engine = ctranslate2.Translator(
            folder, device.partition(":")[0], compute_type="int8", intra_threads=os.cpu_count()
        )

    def decode(lines: Sequence[str]) -> object:
        sources = chance.choice(names[3:1000], (len(lines), SOURCE)).tolist()
        lengths = {"min_decoding_length": REPLY, "max_decoding_length": REPLY}
        beams = engine.translate_batch(sources, beam_size=BEAM, num_hypotheses=BEAM, max_batch_size=32, **lengths)
        pairs = [(reply, source) for source, beam in zip(sources, beams, strict=True) for reply in beam.hypotheses]
        return engine.score_batch(*map(list, zip(*pairs, strict=True)), max_batch_size=256)

    return decode


def _random_transformer(chance: np.random.Generator, names: list[str]) -> Any:
    from ctranslate2.specs import TransformerSpec

    spec = TransformerSpec.from_config(LAYERS, HEADS)
    tables = [(spec.encoder.embeddings[0], PIECES, WIDTH), (spec.decoder.embeddings, PIECES, WIDTH)]
    layers, norms = [(spec.decoder.projection, PIECES, WIDTH)], [spec.encoder.layer_norm, spec.decoder.layer_norm]
    attentions: list[tuple[Any, tuple[int, ...]]] = [(block.attention, (1, 2, 1)) for block in spec.decoder.layer]
    for block in (*spec.encoder.layer, *spec.decoder.layer):
        attentions.append((block.self_attention, (3, 1)))
        layers += [(block.ffn.linear_0, 4 * WIDTH, WIDTH), (block.ffn.linear_1, WIDTH, 4 * WIDTH)]
        norms.append(block.ffn.layer_norm)
    for attention, widths in attentions:
        layers += [(layer, n * WIDTH, WIDTH) for layer, n in zip(attention.linear, widths, strict=True)]
        norms.append(attention.layer_norm)
    for layer, *shape in (*tables, *layers):
        layer.weight = chance.standard_normal(shape, np.float32) / 20
    for layer, outputs, _ in layers:
        layer.bias = np.zeros(outputs, np.float32)
    for norm in norms:
        norm.gamma, norm.beta = np.ones(WIDTH, np.float32), np.zeros(WIDTH, np.float32)
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names)
    spec.validate()
    spec.optimize("int8")
    return spec


def paper_agreement(device: str) -> Work:
    """`--arch concorde` at the paper's size. It is untrained, so it is stopped where a trained one would stop."""
    from concorde import Inflector, get_normalizer
    from concorde.pipeline.agreement.paper_networks import SpellerSettings
    from concorde.pipeline.agreement.speller import GROWTH, Speller
    from concorde.pipeline.devices import choose_device
    from concorde.pipeline.speller.alphabet import Alphabet
    from concorde.training.recipe import Recipe

    settings = SpellerSettings(**Recipe.read("paper", "concorde").network)
    model = Speller(settings, Alphabet(list(LETTERS)), get_normalizer("ru"))
    decoder: Any = model.network.to(choose_device(device)).eval().decoder
    spell = decoder.spell
    decoder.spell = lambda memory, beams, longest: spell(memory, beams, longest - GROWTH + 1)
    return Inflector(model).agree_batch


def pymorphy_loop(device: str) -> Work:
    """The first parse's lemma for each token, with no cache and no regard to context."""
    import pymorphy3

    parse, tokens = pymorphy3.MorphAnalyzer().parse, re.compile(r"\w+|[^\w\s]").findall
    return lambda lines: [" ".join(parse(token)[0].normal_form for token in tokens(line)) for line in lines]


PEERS = {"answer": mmi_decoding, "agree": paper_agreement, "normalize": pymorphy_loop}
NAMES = {"answer": "CTranslate2", "agree": "The paper's size", "train": "The paper's size", "normalize": "pymorphy3"}
