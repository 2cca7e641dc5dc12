"""Formulas that two readers would take differently. The parser picks neither reading, and shows both.

Each function is called with the parser just after an operand. `start` is the position at which the formula begins.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from lemmacheck.claims.errors import Doubt, InputError
from lemmacheck.claims.syntax import Domain, Expr
from lemmacheck.claims.syntax.grammar import NEGATION
from lemmacheck.claims.syntax.reading.lexer import Token

if TYPE_CHECKING:
    from lemmacheck.claims.syntax.reading.terms import Parser


def show(node: Expr | Domain) -> str:
    from lemmacheck.claims.syntax import printing  # Only a refusal needs it.

    return printing.show(node)


def refuse_unclear_factor(parser: Parser, start: int, after_product: bool) -> None:
    """`1/2x` and `x^2y`. `after_product` says that no `/` or `@` comes directly before the operand."""
    tokens, factor, literal = parser.tokens, parser.token, parser.peek(-1)
    signed = parser.position - 1
    while signed > start and tokens[signed - 1].kind in ("+", "-"):
        signed -= 1
    operator = tokens[signed - 1]
    if after_product and not (signed > start and operator.kind == "^"):
        return
    head, number = parser.written(tokens[start], operator), parser.written(tokens[signed], literal)
    parser.term(NEGATION)
    written, rest = parser.written(tokens[start], parser.peek(-1)), parser.written(factor, parser.peek(-1))
    raise parser.ambiguous(factor, written, f"{head}({number}*{rest})", f"({head}{number})*{rest}")


def refuse_unclear_exponent(parser: Parser, start: int, exponent_start: int) -> None:
    """`x^-1/2`, `2^-k/3` and `x^1/2`, but neither `x^2/2` nor `2^-k / 3`."""
    first, last, slash, divisor = parser.tokens[exponent_start], parser.peek(-1), parser.token, parser.peek(1)
    touching = last.end == slash.start
    if first.kind == "-":
        unclear = touching or last.kind == divisor.kind == "number"
    else:
        unclear = (
            touching and first is last and first.value == "1" and divisor.kind == "number" and divisor.value != "1"
        )
    if not unclear:
        return
    head = parser.written(parser.tokens[start], parser.tokens[exponent_start - 1])
    parser.advance()
    parser.term(NEGATION)
    exponent, rest = parser.written(first, last), parser.written(slash, parser.peek(-1))
    raise parser.ambiguous(slash, f"{head}{exponent}{rest}", f"{head}({exponent}{rest})", f"({head}({exponent})){rest}")


def refuse_second_statement(parser: Parser, start: int, operand_start: int) -> None:
    """Before a further relation of a chain: a line such as `-1 < y < 1` may be meant as a statement of its own."""
    tokens, depth = parser.tokens, 0
    for position in range(operand_start + 1, parser.position):
        before, sign, after = tokens[position - 1 : position + 2]
        depth += (before.kind in ("(", "[")) - (before.kind in (")", "]"))
        is_negation = sign.kind == "-" and sign.end == after.start and before.line < sign.line == parser.token.line
        if is_negation and not depth and before.kind in ("name", "number", "superscript", ")", "]", "|", "‖"):
            above, line = parser.written(tokens[start], before), f"{parser.written(after, parser.token)} …"
            raise parser.ambiguous(
                sign, f"-{line}", f"{above} and -{line}", f"{above} - {line}", doubt=Doubt("second line")
            )


def chained(parser: Parser, token: Token, sides: list[Expr]) -> InputError:
    """`P iff Q iff R`, and `P ⇒ Q ⇒ R`, which in a paper is two steps."""
    (a, b, c), sign = (show(side) for side in sides[:3]), token.value
    grouped = f"({a} {sign} {b}) {sign} {c}" if token.kind == "iff" else f"{a} {sign} ({b} {sign} {c})"
    steps, doubt = f"({a} {sign} {b}) and ({b} {sign} {c})", None if token.kind == "iff" else Doubt("arrows")
    return parser.ambiguous(token, f"{a} {sign} {b} {sign} {c}", steps, grouped, doubt=doubt)


def doubled_bars(parser: Parser, opener: Token, inside: Expr) -> InputError:
    written, text = parser.written(opener, parser.peek(-1)), show(inside)
    return parser.ambiguous(opener, written, f"norm({text})", f"abs(abs({text}))")
