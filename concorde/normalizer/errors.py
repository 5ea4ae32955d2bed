"""The one exception that users are meant to see."""


class ConcordeError(Exception):
    """A mistake in the input or the settings. The message is one line: the cause, then the cure."""
