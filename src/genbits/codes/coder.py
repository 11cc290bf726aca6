"""Arithmetic coding in whole numbers.

Each symbol narrows an interval, so different models end in disjoint ones. A code is a bit string whose own interval
lies inside its model's, while that of the string without its last bit does not. So no code starts another.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from itertools import accumulate

from genbits.errors import InputError

SPARE_BITS = 32
MOST_BITS = 200_000
MOST_FLAGS = 1_000_000
_MEMORY = 64


class CodeError(InputError):
    """The bit string describes no model, or none for these data."""


class Symbols(ABC):
    """A source of symbols with fixed odds. Reading and writing walk one grammar, and so agree on the odds."""

    def __init__(self) -> None:
        self.width, self._flags = 1, 0
        self._counts: dict[Hashable, list[int]] = defaultdict(lambda: [16, 16])

    @abstractmethod
    def _symbol(self, total: int, starts: Sequence[int] | None) -> int:
        """The next symbol. Symbol i has the share [starts[i], starts[i + 1]) of `total`, or else [i, i + 1)."""

    def uniform(self, count: int) -> int:
        if count < 1:
            raise CodeError("it chooses among none")
        return self._symbol(count, None)

    def weighted(self, odds: Sequence[int]) -> int:
        return self._symbol(sum(odds), [0, *accumulate(odds)])

    def flag(self, context: Hashable) -> int:
        """0 or 1, at odds that follow the recent flags of this context."""
        self._flags += 1
        if self._flags > MOST_FLAGS:
            raise CodeError("it has too many symbols")
        counts = self._counts[context]
        value = self.weighted(counts)
        counts[value] += 32
        if counts[0] + counts[1] > 32 * _MEMORY:
            counts[:] = (count - count // 8 for count in counts)
        return value

    def natural(self, most: int) -> int:
        """Elias's gamma code of the number plus one."""
        digits = 0
        while self.uniform(2):
            if 2 ** (digits := digits + 1) > most + 1:
                break
        if 2**digits > most + 1 or (value := 2**digits + self.uniform(2**digits) - 1) > most:
            raise CodeError("a number in it is too large")
        return value

    def integer(self, most: int) -> int:
        size = self.natural(most)
        return -size if size and self.uniform(2) else size

    def subset(self, among: int, size: int) -> list[int]:
        """Rising numbers below `among`. All such sets cost the same."""
        index, members = self.uniform(math.comb(among, size)), []
        for k in range(size, 0, -1):
            # Logarithms find the neighbourhood, and whole numbers the place.
            member = bisect_right(range(among), math.log(index + 1), k, key=partial(_log_choose, k))
            while math.comb(member, k) <= index:
                member += 1
            while (below := math.comb(member, k)) > index:
                member -= 1
            index, among = index - below, member
            members.append(member)
        return members[::-1]

    def _widen(self, total: int) -> int:
        shift = max(0, total.bit_length() + SPARE_BITS - self.width.bit_length())
        self.width <<= shift
        return shift


def _log_choose(k: int, n: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


class Reader(Symbols):
    def __init__(self, code: str) -> None:
        super().__init__()
        if not 0 < len(code) <= MOST_BITS or code.strip("01"):
            raise CodeError(f"it is not a string of 1 to {MOST_BITS:,} zeros and ones")
        self.code, self.taken, self.offset = code, 0, 0

    def _symbol(self, total: int, starts: Sequence[int] | None) -> int:
        if shift := self._widen(total):
            self.offset = self.offset << shift | int(self.code[self.taken : self.taken + shift].ljust(shift, "0"), 2)
            self.taken += shift
        unit = self.width // total
        if (place := self.offset // unit) >= total:
            raise CodeError("it stands for no symbol")
        symbol = bisect_right(starts, place) - 1 if starts else place
        start, end = starts[symbol : symbol + 2] if starts else (symbol, symbol + 1)
        self.offset, self.width = self.offset - unit * start, unit * (end - start)
        if self.offset + (1 << max(0, self.taken - len(self.code))) > self.width:
            raise CodeError("it ends too soon")
        return symbol

    def finish(self) -> None:
        padding = self.taken - len(self.code)
        if padding < 0 or 0 <= self.offset - (int(self.code[-1]) << padding) <= self.width - (2 << padding):
            raise CodeError("it goes on past its model")


class Writer(Symbols):
    """Hands out the given symbols, and notes the interval that they leave."""

    def __init__(self, symbols: Iterable[int]) -> None:
        super().__init__()
        self.symbols, self.low, self.digits = iter(symbols), 0, 0

    def _symbol(self, total: int, starts: Sequence[int] | None) -> int:
        shift, symbol = self._widen(total), int(next(self.symbols))
        start, end = starts[symbol : symbol + 2] if starts else (symbol, symbol + 1)
        assert 0 <= start < end <= total
        unit = self.width // total
        self.low, self.width = (self.low << shift) + unit * start, unit * (end - start)
        self.digits += shift
        return symbol

    def finish(self) -> str:
        padding = self.width.bit_length()
        while ((number := -(-self.low >> padding)) + 1) << padding > self.low + self.width:
            padding -= 1
        return format(number, f"0{self.digits - padding}b")
