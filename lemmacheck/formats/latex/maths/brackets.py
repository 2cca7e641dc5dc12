"""Pairs brackets into fences: by a stack, and for bars, which look the same at both ends, by backtracking."""

from dataclasses import replace

from lemmacheck.formats.latex.maths.tokens import MAX_DEPTH, Token, Tokens, TooDeep
from lemmacheck.formats.latex.maths.vocabulary import OPERATORS, RELATIONS

_PARTNERS = {"(": ")]", "[": "])", "{": "}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉"}
_BARS = ("|", "‖")
_LAYOUT = ("&", "\n", " ")
_MAX_TRIES = 5000


def paired(tokens: Tokens) -> Tokens:
    """A bracket with no partner stays a sign. Raises `TooDeep`."""
    levels: list[list[Token]] = [[]]
    for token in tokens:
        if token.inside:
            inside = paired(token.inside)
            token = replace(token, inside=inside if token.kind == "grid" else _without_layout(inside))
        if token.is_sign(*_PARTNERS):
            levels.append([token])
            if len(levels) > MAX_DEPTH:
                raise TooDeep
        elif len(levels) > 1 and token.is_sign(*_PARTNERS[levels[-1][0].text]):
            opening, *body = levels.pop()
            levels[-1].append(_fence(opening, _with_bars(_without_layout(tuple(body))), token))
        else:
            levels[-1].append(token)
    return _with_bars(tuple(token for level in levels for token in level))


def _without_layout(tokens: Tokens) -> Tokens:
    """A product sign that is repeated across a line break counts once."""
    kept = [token for token in tokens if not token.is_sign(*_LAYOUT)]
    return tuple(t for i, t in enumerate(kept) if not (i and t.is_sign("×", "·") and kept[i - 1].is_sign(t.text)))


def _fence(opening: Token, inside: Tokens, closing: Token) -> Token:
    if opening.text == "|" and len(inside) == 1 and (inside[0].kind, inside[0].text) == ("fence", "||"):
        return replace(inside[0], text="‖‖")
    return Token("fence", opening.text + closing.text, opening.offset, inside)


def _with_bars(tokens: Tokens) -> Tokens:
    """No pair of bars holds a relation, so each stretch between two is solved alone."""
    result: list[Token] = []
    start = 0
    for end in [*(index for index, token in enumerate(tokens) if token.is_sign(*RELATIONS - {":"})), len(tokens)]:
        stretch = tokens[start:end]
        opening = _opening_bars(stretch)
        levels: list[list[Token]] = [result]
        for index, token in enumerate(stretch):
            if index in opening:
                levels.append([token])
            elif token.is_sign(*_BARS) and len(levels) > 1:
                first, *body = levels.pop()
                levels[-1].append(_fence(first, _without_layout(tuple(body)), token))
            else:
                levels[-1].append(token)
        start = end
    return tuple(result)


def _opening_bars(tokens: Tokens) -> frozenset[int]:
    """Empty if the bars cannot be paired. A bar closes if it can."""
    bars = [index for index, token in enumerate(tokens) if token.is_sign(*_BARS)]
    waiting: list[tuple[int, tuple[int, ...], frozenset[int]]] = [(0, (), frozenset())]
    for _ in range(_MAX_TRIES if len(bars) % 2 == 0 else 0):
        if not waiting:
            break
        done, stack, opening = waiting.pop()
        if done == len(bars):
            return opening
        at = bars[done]
        bar, after = tokens[at], tokens[at + 1 : at + 2]
        may_open = bar.size != "right" and after and after[0].kind != "script"
        if may_open and len(stack) < min(len(bars) - done, MAX_DEPTH):
            waiting.append((done + 1, (*stack, at), opening | {at}))
        if stack and bar.size != "left" and tokens[stack[-1]].text == bar.text and stack[-1] != at - 1:
            is_placeholder = stack[-1] == at - 2
            if is_placeholder or not tokens[at - 1].is_sign(*OPERATORS):
                waiting.append((done + 1, stack[:-1], opening))
    return frozenset()
