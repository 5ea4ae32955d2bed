"""What the earlier turns add to a message: the words that it leaves out, what is already known, and the user's name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from concorde.normalizer import is_word
from concorde.pipeline.answers import Turn
from concorde.pipeline.reading import QUESTION, Context, Passage, Reader

SHORT_ANSWER = 4
"""A statement of up to this many words may be only the answer to a question."""
REREAD_LETTERS = 500
"""Earlier turns are cached, and through the API they can be any text at all."""


class Memory:
    """Reads a message in the light of its conversation."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.language = reader, reader.language

    def recall(self, message: Passage, history: Sequence[Turn]) -> Passage:
        """The message with its context."""
        read, clauses = self.reader.read_stored, self.reader.clauses
        told, asked, name, question, statement = set[str](), set[frozenset[str]](), "", None, None
        last_words = None
        turns = [(read(turn.message[-REREAD_LETTERS:]), read(turn.reply[-REREAD_LETTERS:])) for turn in history]
        for said, reply in (*turns, (message, None)):
            own = clauses(said)
            stated = [clause for clause in own if not clause.asks]
            told.update(term for clause in stated for term in clause.content)
            name = self._name(stated, question) or name
            if reply is not None and (theirs := clauses(reply)):
                # After `Я программа. А ты?`, the question in the air is the user's own.
                questions = [clause for clause in (*own, *theirs) if clause.asks and clause.content]
                question = questions[-1] if theirs[-1].asks and questions else None
                statement = next((clause for clause in reversed(theirs) if not clause.asks and clause.content), None)
                asked.update([question.content] if question else [])
                last_words = question or theirs[-1]
        told.update(self.language.naming if name else ())
        last_turn, replies = (last_words, turns[-1][0] if turns else None), tuple(reply.folded for _, reply in turns)
        context = Context(question, statement, frozenset(told), frozenset(asked), name, *last_turn, replies)
        return replace(message, context=context)

    def completions(self, message: Passage) -> Iterator[Passage]:
        """Whole utterances for the message's fragments: for `а ты?` or `почему?`, and for a bare answer."""
        clauses, context = self.reader.clauses(message), message.context
        if not clauses:
            return
        first, last = clauses[0], clauses[-1]
        if last.asks and not last.content and last.address:
            if context.question:
                yield self._completed(last, context.question.terms)
            if len(clauses) > 1 and self.language.speaker in clauses[-2].terms:
                yield self._completed(last, [*self._turned(clauses[-2]), QUESTION])
        elif len(clauses) == 1 and last.asks and not last.content and context.statement:
            yield self._completed(last, [*last.terms[:-1], *self._turned(context.statement), QUESTION])
        if context.question and not first.asks and sum(map(is_word, first.tokens)) <= SHORT_ANSWER:
            asking = self.language.question_words | {self.language.turning_word}
            yield self._completed(
                first, [*(term for term in self._turned(context.question) if term not in asking), *first.terms]
            )

    def already_knows(self, question: Passage, message: Passage) -> bool:
        """Whether the bot has asked this before, or has been told the answer."""
        context, (*before, last) = message.context, self.reader.clauses(message) or [message]
        if question.content in context.asked or (question.content <= context.told and self._is_plain(question)):
            return True
        # `А ты?` hands back a question that the user asked after answering it for themselves.
        hands_back = question.address and (question.folded[0] == self.language.turning_word or not question.content)
        spoke = any(self.language.speaker in clause.terms for clause in before) or (before and context.question)
        return bool(hands_back and last.asks and (spoke or last.content <= context.told))

    def asks_about_bot(self, message: Passage) -> bool:
        """Whether a question names its listener, or is a short one in the middle of a conversation."""
        talking = message.context.question or message.context.statement
        return any(
            self.language.listener in clause.terms or (talking and len(clause.terms) <= SHORT_ANSWER)
            for clause in self.reader.clauses(message)
            if clause.asks
        )

    def asks_for_name(self, message: Passage) -> bool:
        """`Как меня зовут?`"""
        clauses = self.reader.clauses(message)
        words = set(clauses[-1].folded) if clauses and clauses[-1].asks else set()
        mine = not words.isdisjoint(self.language.first_person)
        return (
            mine and not words.isdisjoint(self.language.naming) and clauses[-1].content <= self.language.name_question
        )

    def _is_plain(self, question: Passage) -> bool:
        """`Кем ты работаешь?` is answered by any talk of one's work, but `Давно работаешь?` and `Где?` ask for more."""
        return bool(question.address and question.content) and self.language.further_questions.isdisjoint(
            question.folded
        )

    def _name(self, stated: Sequence[Passage], question: Passage | None) -> str:
        """A first name after `я` or `зовут`, or alone in answer to a question about the user's name."""
        language, grammemes = self.language, self.reader.normalizer.grammemes
        was_asked = bool(
            question and question.address and question.content and question.content <= language.name_question
        )
        for clause in stated:
            words = [
                (token, lemma) for token, lemma in zip(clause.tokens, clause.folded, strict=True) if is_word(token)
            ]
            for i, (token, _) in enumerate(words):
                before = [lemma for _, lemma in words[max(0, i - 2) : i]]
                named = not language.naming.isdisjoint(before) and not language.first_person.isdisjoint(before)
                if {"Name", "nomn"} <= grammemes(token):
                    named = named or before[-1:] == [language.speaker] or (was_asked and not i)
                elif not (token.istitle() and token.isalpha()):
                    continue
                if named and not language.is_indecent([token]) and len(token) < 30:
                    return token.title()
        return ""

    def _turned(self, passage: Passage) -> list[str]:
        """A passage's terms as the other speaker would put them."""
        dropped = QUESTION, self.language.polite_listener
        return [self.language.turned.get(term, term) for term in passage.terms if term not in dropped]

    def _completed(self, fragment: Passage, terms: Sequence[str]) -> Passage:
        return replace(fragment, terms=tuple(terms), borrowed=frozenset(terms) - set(fragment.terms))
