"""`concorde chat`: one conversation, typed at a terminal or read from lines."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from concorde.bot.cli.lines import as_line, map_lines
from concorde.bot.cli.options import Address, Device, Input, Lang, ListenerGender, Model, SpeakerGender, System, Tense
from concorde.pipeline.style.base import Style

if TYPE_CHECKING:
    from rich.console import RenderableType

    from concorde.pipeline.answers import Answer
    from concorde.pipeline.conversation import Conversation

HELP = "/why shows how the last reply was made, /reset starts afresh, /quit or Ctrl-D leaves."
SHOWN_CANDIDATES = 6


def chat(
    file: Input = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show the stages of every reply.")] = False,
    system: System = None,
    speaker_gender: SpeakerGender = None,
    listener_gender: ListenerGender = None,
    address: Address = None,
    tense: Tense = None,
    lang: Lang = "ru",
    model: Model = None,
    device: Device = "auto",
) -> None:
    """Talk to the bot. Lines from a file or a pipe are one conversation."""
    from concorde.pipeline.chatbot import Chatbot
    from concorde.pipeline.conversation import Conversation

    style = Style.parse(speaker_gender, listener_gender, address, tense)
    conversation = Conversation(Chatbot.load(model, lang=lang, device=device), system=system, style=style)
    if file is None and sys.stdin.isatty():
        _converse(conversation, explain)
    else:
        lang = conversation.chatbot.lang
        map_lines(file, lang, lambda lines: [as_line(conversation.say(line), explain) for line in lines], 1)


def _converse(conversation: "Conversation", explain: bool) -> None:
    from rich.console import Console

    with suppress(ImportError):  # gives input() line editing and history, where the platform has it
        import readline  # noqa: F401
    console, last = Console(markup=False, emoji=False, highlight=False), None
    console.print(f"Concorde ({conversation.chatbot.lang}). {HELP}", style="dim")
    with suppress(EOFError, KeyboardInterrupt):
        while (message := input("> ").strip()) not in ("/quit", "/exit"):
            if message == "/reset":
                conversation.reset()
                last = None
                console.print("The conversation is forgotten.", style="dim")
            elif message == "/why":
                console.print(stages(last) if last else "There is no reply to explain yet.")
            elif message.startswith("/") and message[1:].isalpha():
                console.print(HELP, style="dim")
            else:
                last = conversation.say(message)
                if explain:
                    console.print(stages(last))
                console.print(last.reply, style="bold cyan")
        return
    console.print()


def stages(answer: "Answer") -> "RenderableType":
    """The message's lemmas, the best candidates with their scores, and where the reply came from."""
    from rich.box import SIMPLE_HEAD
    from rich.console import Group
    from rich.table import Column, Table
    from rich.text import Text

    numbers = (Column(name, justify="right") for name in ("score", "forward", "backward"))
    table = Table(*numbers, "origin", "candidate", "exemplar", box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for one in answer.candidates[:SHOWN_CANDIDATES]:
        scores = f"{one.score:.2f}", f"{one.forward:.1f}", f"{one.backward:.1f}"
        table.add_row(*scores, one.origin, Text(" ".join(one.lemmas)), Text(one.exemplar or one.situation or ""))
    lemmas, reply = Text(f"lemmas: {' '.join(answer.lemmas)}"), Text(f"reply ({answer.origin}): {answer.reply}")
    return Group(lemmas, table, reply) if answer.candidates else Group(lemmas, reply)
