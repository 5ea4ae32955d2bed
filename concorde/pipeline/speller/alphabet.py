"""Letters, and other small symbols, as ids."""

from collections.abc import Iterable, Sequence

from concorde.pipeline.decoding import END, UNKNOWN


class Alphabet:
    """Symbols, numbered after the four that decoding keeps for itself."""

    def __init__(self, symbols: Sequence[str]) -> None:
        self.symbols = list(symbols)
        self._ids = {symbol: i for i, symbol in enumerate(symbols, END + 1)}

    def __len__(self) -> int:
        return END + 1 + len(self.symbols)

    def __contains__(self, symbol: str) -> bool:
        return symbol in self._ids

    def encode(self, symbols: Iterable[str]) -> list[int]:
        """An id for each symbol."""
        return [self._ids.get(symbol, UNKNOWN) for symbol in symbols]

    def decode(self, ids: Iterable[int]) -> str:
        """The symbols of ids, joined."""
        return "".join(self.symbols[i - END - 1] for i in ids if i > END)
