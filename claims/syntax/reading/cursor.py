"""A position in the tokens of one passage, and the errors that can be raised there."""

import unicodedata
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from lemmacheck.claims.errors import Doubt, InputError, Place
from lemmacheck.claims.syntax.grammar import MAX_NESTING
from lemmacheck.claims.syntax.reading import hints
from lemmacheck.claims.syntax.reading.lexer import KEYWORDS, MAX_TOKENS, OPENING_WORDS, Passage, Token, tokenize

OPENERS, CLOSERS = frozenset("([{"), frozenset(")]}")


class Group(NamedTuple):
    """What a bracket encloses. `end` is the position of its closer, or of the `end` token."""

    end: int
    has_comma: bool


class Cursor:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.tokens = tokenize(passage)
        self.position = 0
        self.token = self.tokens[0]
        self.nesting = 0

    @cached_property
    def groups(self) -> dict[int, Group]:
        """By the position of the opening bracket. Any closer fits it, as in `[0, 1)`."""
        found, unclosed = dict[int, Group](), list[int]()
        for position, token in enumerate(self.tokens):
            if token.kind in OPENERS:
                unclosed.append(position)
                found[position] = Group(len(self.tokens) - 1, False)
            elif unclosed and token.kind == ",":
                found[unclosed[-1]] = found[unclosed[-1]]._replace(has_comma=True)
            elif unclosed and token.kind in CLOSERS:
                opener = unclosed.pop()
                found[opener] = found[opener]._replace(end=position)
        return found

    def peek(self, offset: int) -> Token:
        """A token ahead or behind. Outside the passage it is the `end` token."""
        index = self.position + offset
        return self.tokens[index if 0 <= index < len(self.tokens) else -1]

    def advance(self) -> Token:
        """Pass the current token, which is not the end, and return it."""
        token = self.token
        self.position += 1
        self.token = self.tokens[self.position]
        return token

    def accept(self, kind: str) -> bool:
        if self.token.kind != kind:
            return False
        self.advance()
        return True

    def expect(self, kind: str, hint: str = "") -> Token:
        if self.token.kind != kind:
            raise self.unexpected(f"a {kind}" if kind in ("name", "string") else f"`{kind}`", hint)
        return self.advance()

    def name(
        self, hint: str = "a name starts with a letter, and goes on with letters, digits, `_` and primes"
    ) -> Token:
        if self.token.kind in KEYWORDS and self.token.value.isalpha() and self.token.kind != "in":
            raise self.error(self.token, f"`{self.token.value}` is a keyword, so it cannot be a name", "rename it")
        return self.expect("name", hint)

    def one_of(self, known: Collection[str], what: str) -> str:
        """A word from a fixed list, in any letter case."""
        word = self.token.value
        if self.token.kind != "name" or word.lower() not in known:
            choices = f"write {hints.listed(sorted(known))}"
            if self.token.kind != "name":
                raise self.unexpected(what, choices)
            raise self.error(
                self.token, f"`{hints.shortened(word)}` is not {what}", hints.did_you_mean(word, known, choices)
            )
        return self.advance().value.lower()

    def close(self, opener: Token, *closers: str) -> Token:
        if self.token.kind in closers:
            return self.advance()
        if self.token.kind == "end":
            raise self.error(opener, f"this `{opener.value}` is never closed", self._cut_short(f"add `{closers[0]}`"))
        where = f"line {opener.line}, column {opener.column}"
        raise self.unexpected(hints.listed(closers), f"the `{opener.value}` of {where} is still open")

    def finish(self, hint: str = "") -> None:
        if self.token.kind != "end":
            raise self.unexpected("the end of the clause", hint or "remove it, or join it to the rest with an operator")

    def descend(self) -> None:
        """Enter a nested term or domain. The caller lowers `nesting` on leaving it."""
        if self.nesting > MAX_NESTING:
            raise self.error(self.token, f"this is nested more than {MAX_NESTING} deep", "name its parts with `let`")
        self.nesting += 1

    def place(self, token: Token) -> Place:
        return Place(self.passage.file, token.line, token.column, token.end - token.start or 1)

    def written(self, first: Token, last: Token) -> str:
        return self.passage.text[first.start : last.end]

    def error(self, token: Token, message: str, hint: str) -> InputError:
        return InputError(self.place(token), message, hint)

    def ambiguous(
        self, token: Token, written: str, first: str, second: str, *, doubt: Doubt | None = None
    ) -> InputError:
        written, first, second = (hints.shortened(text) for text in (written, first, second))
        message = f"`{written}` can be read two ways: `{first}` or `{second}`"
        return InputError(self.place(token), message, "write the one that you mean", doubt)

    def unexpected(self, wanted: str, hint: str = "") -> InputError:
        """The error for a current token that does not fit, with the likeliest cause."""
        token, previous = self.token, self.peek(-1)
        found = hints.shortened(self.written(token, token))
        hint = hint or f"write {wanted} here"
        if token.kind == "stray":
            return self._stray(found or token.value)
        if token.kind == "excess":
            return self.error(token, f"this clause has more than {MAX_TOKENS:,} words and symbols", "split it up")
        if token.kind == "end":
            return self.error(token, f"expected {wanted}, but the clause ends here", self._cut_short(hint))
        if "," in (token.kind, previous.kind) and (decimal_comma := self._decimal_comma()):
            return decimal_comma
        if token.kind == "name" and (previous.line < token.line or not self.position):
            hint = hints.did_you_mean(found, OPENING_WORDS, f"`{found}` starts no clause; start a comment with `#`")
        elif token.kind == "name" and found.lower() in OPENING_WORDS:
            hint = f"`{found}` starts a clause only at the start of a line"
        elif previous.kind in ("‖", "|") and found.startswith(("_", "∞")):
            hint = "write `norm(x, p)` for a norm other than the Euclidean one"
        elif token.kind in ("name", "number", "(") and previous.kind in ("name", ")", "superscript"):
            hint = f"{hint}; a product is written with `*`, and a call as `f(x)`"
        return self.error(token, f"expected {wanted}, but found `{found}`", hints.FOR_SYMBOL.get(token.kind, hint))

    def _cut_short(self, hint: str) -> str:
        word = self.passage.next_word
        return f"{hint}; the `{word}` below starts a new clause, because it starts a line" if word else hint

    def _stray(self, text: str) -> InputError:
        if text in '"“”„‘':
            return self.error(self.token, "this string is never closed", 'end it with `"` on the same line')
        shown = f"`{text}`" if text.isprintable() else f"U+{ord(text):04X}"
        if not text.isascii():
            shown += f" ({unicodedata.name(text, 'unnamed').lower()})"
        hint = hints.FOR_SYMBOL.get(text, "remove it, or spell it out in plain characters")
        return self.error(self.token, f"{shown} has no meaning here", hint)

    def _decimal_comma(self) -> InputError | None:
        """A comma too many is at hand: was it, or one just before it, meant as a decimal point?"""
        for offset in range(0, -5, -1):
            whole, comma, part = self.peek(offset - 1), self.peek(offset), self.peek(offset + 1)
            touching = whole.end == comma.start and comma.end == part.start
            if touching and comma.kind == "," and whole.value.isdigit() and part.kind == "number":
                second = f"{whole.value}{'' if len(part.value) == 3 else ', '}{part.value}"
                error = self.ambiguous(comma, self.written(whole, part), f"{whole.value}.{part.value}", second)
                return self.error(comma, error.message, "no comma belongs here; write decimals with a point")
        return None
