"""The agreement network: it reads lemmas and a question, then picks each word's form, left to right."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from concorde.pipeline.agreement.batch import Batch, Words
from concorde.pipeline.agreement.vocabulary import Vocabulary
from concorde.pipeline.decoding import MASKED, PADDING, UNKNOWN
from concorde.pipeline.kernels import Linear, Lstm
from concorde.pipeline.recurrent import Recurrent


@dataclass(frozen=True)
class AgreementSettings:
    """The network's sizes."""

    lemmas: int = 20_000
    """How many of the commonest lemmas get a vector of their own."""
    forms: int = 12_000
    """The same for forms. Rarer ones are known by their tags and their frequency alone."""
    lemma_width: int = 96
    form_width: int = 32
    tag_width: int = 64
    width: int = 256
    recurrent_width: int = 192
    layers: int = 3
    dropout: float = 0.1


class QuestionReader(nn.Module):
    """Lets every word of the reply attend to the question. Without a question it adds nothing."""

    HEADS = 4

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        inner = width // 2
        self.narrow, self.encoder = Linear(width, inner), Recurrent(inner, inner, dropout)
        self.query, self.memory = Linear(width, inner), Linear(inner, 2 * inner)
        self.out = Linear(inner, width)

    def forward(self, states: Tensor, question: Tensor, lengths: Tensor) -> Tensor:
        """Reply states [steps, sentences, width] and question vectors to what should be added to the states."""
        keys, values = self.memory(self.encoder(self.narrow(question), lengths)).chunk(2, -1)
        query, keys, values = (
            part.unflatten(-1, (self.HEADS, -1)).permute(1, 2, 0, 3) for part in (self.query(states), keys, values)
        )
        padded = torch.arange(len(question), device=states.device) >= lengths[:, None]
        scores = (query @ keys.transpose(-1, -2)).float() * query.shape[-1] ** -0.5
        read = scores.masked_fill(padded[:, None, None], MASKED).softmax(-1).to(values.dtype) @ values
        result: Tensor = self.out(read.permute(2, 0, 1, 3).flatten(2)) * (lengths > 0)[:, None]
        return result


class AgreementNetwork(nn.Module):
    """Concorde and Q-Concorde in one. A form's score sums its tags, its own vector and its frequency."""

    tag_grammemes: Tensor

    def __init__(self, settings: AgreementSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, inventory = settings, vocabulary.inventory
        tags, grammemes = len(inventory.tags) + 2, len(inventory.grammemes)
        width, shown = settings.width, settings.tag_width + settings.form_width
        self.register_buffer("tag_grammemes", torch.from_numpy(vocabulary.tag_grammemes()), persistent=False)
        self.unseen_rank = 2 * len(inventory.forms) + 2
        self.lemmas = nn.Embedding(len(inventory.lemmas) + 2, settings.lemma_width)
        self.suffixes = nn.Embedding(len(inventory.suffixes) + 2, settings.form_width)
        self.forms = nn.Embedding(min(len(inventory.forms), settings.forms) + 2, settings.form_width)
        self.tags = nn.Embedding(tags, settings.tag_width)
        self.grammemes = Linear(grammemes, settings.tag_width)
        self.mix = Linear(settings.lemma_width + settings.form_width + grammemes + 1 + shown, width)
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(settings.dropout)
        self.encoder = nn.ModuleList(
            Recurrent(width, settings.recurrent_width, settings.dropout) for _ in range(settings.layers)
        )
        self.question = QuestionReader(width, settings.dropout)
        self.decoder = Lstm(width + shown, width)
        self.hidden = nn.Sequential(Linear(2 * width, width), nn.GELU())
        self.wish = Linear(width, shown + 1)
        for table in (self.lemmas, self.suffixes, self.forms, self.tags):
            nn.init.normal_(table.weight, std=0.1)
        nn.init.normal_(self.grammemes.weight, std=0.2)

    def tag_vectors(self) -> Tensor:
        """[tags, tag width]: what a tag's grammemes share with other tags, plus what is its own."""
        vectors: Tensor = self.grammemes(self.tag_grammemes) + self.tags.weight
        return vectors

    def show(self, table: Tensor, tag_vectors: Tensor) -> Tensor:
        """Forms [..., 1 + tags] to vectors [..., tag width + form width]."""
        tags = table[..., 1:]
        mean = functional.embedding_bag(tags.flatten(0, -2), tag_vectors, mode="mean", padding_idx=PADDING)
        return torch.cat([mean.view(*tags.shape[:-1], -1), self._form_vectors(table[..., 0])], -1)

    def encode(self, batch: Batch, tag_vectors: Tensor) -> Tensor:
        """[steps, sentences, width]: each word in the light of its sentence and its question."""
        states = self._embed(batch.words, tag_vectors)
        for i, layer in enumerate(self.encoder):
            states = layer(states, batch.words.lengths)
            if i == 0 and batch.questions is not None:
                question = self._embed(batch.questions, tag_vectors)
                states = states + self.question(states, question, batch.questions.lengths)
        return states

    def decode(
        self, encoded: Tensor, previous: Tensor, state: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """What each step wishes of its form, [steps, sentences, shown + 1], given the form chosen before it."""
        output, after = self.decoder(torch.cat([encoded, previous], -1), state)
        return self.wish(self.hidden(torch.cat([output, encoded], -1))), after

    def score(self, wishes: Tensor, table: Tensor, rows: Tensor, places: Tensor, width: int, tags: Tensor) -> Tensor:
        """Wishes [slots, beams, ...] to log-probabilities [slots, width, beams], each form at its row and place."""
        of_tag, of_form, of_rank = wishes.float().split([self.settings.tag_width, self.settings.form_width, 1], -1)
        tag_scores = (of_tag @ tags.T).float().transpose(1, 2)  # [slots, tags, beams]
        picked = tag_scores.flatten(0, 1).index_select(0, (rows[:, None] * len(tags) + table[:, 1:]).flatten())
        picked = picked.view(len(table), table.shape[1] - 1, -1)
        scores = picked.masked_fill(table[:, 1:, None] == PADDING, MASKED / 100).logsumexp(1)
        ranks = table[:, 0]
        rarity = torch.where(ranks == UNKNOWN, self.unseen_rank, ranks + 1).float().log()
        scores = scores + (of_form.index_select(0, rows) * self._form_vectors(ranks)[:, None]).sum(-1)
        scores = scores - (0.5 + 0.1 * of_rank.index_select(0, rows)[..., 0]) * rarity[:, None]
        grid = scores.new_full((len(wishes), width, scores.shape[1]), MASKED)
        return torch.log_softmax(grid.index_put((rows, places), scores), 1)

    def forward(self, batch: Batch, chosen: Tensor) -> Tensor:
        """Log-probabilities [steps, sentences, forms] of every form, after the `chosen` [steps, sentences] ones."""
        tags, choices = self.tag_vectors(), batch.choices
        shown = self.show(choices.table[choices.starts + chosen], tags)
        wishes, _ = self.decode(self.encode(batch, tags), torch.cat([torch.zeros_like(shown[:1]), shown[:-1]]))
        wishes = wishes.flatten(0, 1)[:, None]
        scores = self.score(wishes, choices.table, choices.slots, choices.places, max(choices.widths), tags)
        return scores.view(*chosen.shape, -1)

    def _embed(self, words: Words, tag_vectors: Tensor) -> Tensor:
        lemmas = words.lemmas
        if self.training:  # so that the vector of an unknown lemma is learned from all kinds of word
            lemmas = lemmas.masked_fill(torch.rand(lemmas.shape, device=lemmas.device) < 0.02, UNKNOWN)
        parts = [self.lemmas(lemmas), self.suffixes(words.suffixes), 0.5 * words.traits]
        mixed = self.mix(torch.cat([*parts, self.show(words.given, tag_vectors)], -1))
        vectors: Tensor = self.dropout(self.norm(mixed))
        return vectors

    def _form_vectors(self, ranks: Tensor) -> Tensor:
        vectors: Tensor = self.forms(torch.where(ranks < self.forms.num_embeddings, ranks, UNKNOWN))
        return vectors
