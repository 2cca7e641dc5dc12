"""The xxHash mix that orders terms in the normal form. It never changes, since stored certificates depend on it."""

from collections.abc import Sequence
from typing import Final

_PRIME_1: Final = 11400714785074694791
_PRIME_2: Final = 14029467366897019727
_PRIME_5: Final = 2870177450012600261
_WORD: Final = 2**64 - 1
_MERSENNE: Final = 2**61 - 1


def lane(number: int) -> int:
    """An integer of any size as a word: its remainder by 2^61 - 1, with its sign, and never -1."""
    if number >= 0:
        return number % _MERSENNE
    return -2 if (remainder := -number % _MERSENNE) == 1 else -remainder


def mix(lanes: Sequence[int]) -> int:
    """A signed 64-bit digest of a sequence of words."""
    state = _PRIME_5
    for word in lanes:
        state = (state + word * _PRIME_2) & _WORD
        state = (state << 31 | state >> 33) * _PRIME_1
    state = (state + (len(lanes) ^ _PRIME_5 ^ 3527539)) & _WORD
    return 1546275796 if state == _WORD else state - (state >> 63 << 64)
