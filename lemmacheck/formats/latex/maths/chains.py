"""Splits maths into chains of relations, across its rows, columns, commas and words."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lemmacheck.formats.latex.maths.tokens import RECURRING, Token, Tokens, spelled, split
from lemmacheck.formats.latex.maths.vocabulary import LINKING, OPERATORS, RELATIONS

_JOINING = RELATIONS | OPERATORS
_PARTING = (",", ";", ".", "⇒", "∀", "∃")
#: Each link draws on the others of its chain, so a chain costs the square of its length.
_MOST_LINKS = 200


@dataclass(frozen=True)
class Chain:
    """One more side than relations. `lead` is the words before it, inside the maths."""

    sides: tuple[Tokens, ...]
    relations: tuple[Token, ...]
    lead: str = ""
    #: Whether it only comments on another chain, as "for x > 0" does.
    is_aside: bool = False
    #: The `a` of "a, b > 0".
    listed: tuple[Tokens, ...] = ()
    #: The `…, n` of "i = 1, …, n".
    continued: tuple[Tokens, ...] = ()


@dataclass
class _Piece:
    lead: str
    tokens: list[Token] = field(default_factory=list)
    is_aside: bool = False
    is_closed: bool = False

    @property
    def has_relation(self) -> bool:
        return any(token.is_sign(*RELATIONS) for token in self.tokens)


def chains(tokens: Tokens) -> list[Chain]:
    pieces: list[_Piece] = []
    main: _Piece | None = None
    for row in split(tokens, "\n"):
        found = list(_pieces(row))
        if not found:
            continue
        if main and _continues(main, found[0], row):
            first = found.pop(0)
            repeats = first.tokens[0].is_sign(*_JOINING - {"-"}) and main.tokens[-1].is_sign(first.tokens[0].text)
            main.tokens += first.tokens[repeats:]
            main.is_closed = first.is_closed
        else:
            main = found[0]
            main.is_aside = main.is_aside and bool(pieces)
        main = next((p for p in reversed(found) if p.has_relation and not p.is_aside and p.lead != "&"), main)
        pieces += found
    return [_chain(pieces, index) for index, piece in enumerate(pieces) if piece.has_relation]


def _pieces(row: Tokens) -> Iterator[_Piece]:
    piece = _Piece("")
    for index, token in enumerate(row):
        is_layout = token.is_sign("&", " ")
        is_stop = token.is_sign(*_PARTING) and not RECURRING.fullmatch(spelled(row[max(0, index - 1) : index + 2]))
        if token.kind == "prose" or is_stop or (is_layout and _parts(piece, row[index:])):
            is_aside = piece.is_aside or token.is_sign("∀") or (token.kind == "prose" and token.text != "and")
            if piece.tokens:
                piece.is_closed = token.is_sign(",", ";", ".")
                yield piece
                piece = _Piece("")
            piece.lead, piece.is_aside = f"{piece.lead} {token.text}".strip(), is_aside
        elif not is_layout:
            piece.tokens.append(token)
    if piece.tokens:
        yield piece


def _parts(piece: _Piece, rest: Tokens) -> bool:
    """Whether a wide space or a column's edge ends a formula."""
    after = next((token for token in rest if not token.is_sign("&", " ")), None)
    if not piece.tokens or not after or piece.tokens[-1].is_sign(*_JOINING):
        return False
    if rest[0].text == "&":
        return piece.has_relation and (not after.is_sign(*_JOINING) or rest[1].is_sign("&"))
    return not after.is_sign(*_JOINING)


def _continues(main: _Piece, piece: _Piece, row: Tokens) -> bool:
    if piece.lead.endswith("⇒"):
        return False
    if piece.tokens[0].is_sign(*RELATIONS) or main.tokens[-1].is_sign(*_JOINING):
        return True
    if main.is_closed or piece.lead:
        return False
    has_own_left_side = piece.has_relation and not row[0].is_sign("&", " ")
    if piece.tokens[0].is_sign(*OPERATORS):
        return not (has_own_left_side and main.has_relation and piece.tokens[0].text == "-")
    return not (piece.has_relation and main.has_relation)


def _may_have_ratio(piece: _Piece, lead: str) -> bool:
    """As in `6 : 2 = 3`. A colon after a quantifier, a word or a membership only introduces what follows."""
    signs = {token.text for token in piece.tokens if token.is_sign(*RELATIONS)}
    is_label = any(all(token.kind == "word" for token in part) for part in split(tuple(piece.tokens), ":"))
    is_condition = piece.is_aside or "∀" in lead or "∃" in lead
    return signs - LINKING == {":"} != signs and not (is_label or is_condition)


def _chain(pieces: list[_Piece], index: int) -> Chain:
    piece, start, end = pieces[index], index, index + 1
    while start and pieces[start].lead == "," and not pieces[start - 1].has_relation:
        start -= 1
    while end < len(pieces) and pieces[end].lead == "," and not pieces[end].has_relation:
        end += 1
    tokens = tuple(piece.tokens)
    signs = LINKING if _may_have_ratio(piece, pieces[start].lead) else RELATIONS
    return Chain(
        tuple(split(tokens, *signs))[: _MOST_LINKS + 1],
        tuple(token for token in tokens if token.is_sign(*signs))[:_MOST_LINKS],
        pieces[start].lead,
        piece.is_aside,
        tuple(tuple(each.tokens) for each in pieces[start:index]),
        tuple(tuple(each.tokens) for each in pieces[index + 1 : end]),
    )
