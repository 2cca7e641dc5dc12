"""Core terms in the user's own notation, for explanations. Nothing here is trusted.

Lowering is run forwards to learn how to run it backwards. Each built-in, and each name and phrase of the statement, is
lowered with holes for its arguments. A term is matched against the results, and what no pattern covers is written
operator by operator.
"""

import re
from typing import Final

from lemmacheck.checkers.notation import builtins, statements
from lemmacheck.checkers.notation.abbreviations import Vocabulary
from lemmacheck.checkers.notation.context import ELLIPSIS
from lemmacheck.checkers.notation.delaboration import UNNAMED_RECURSION, Delaborator
from lemmacheck.checkers.notation.tidying import pruned, tidy
from lemmacheck.checkers.preloading import preloadable
from lemmacheck.claims.core.constants import DEFINED
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, subterms, var
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.syntax import Expr
from lemmacheck.claims.syntax.builtins import NAMES
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.traversal import free_names

_PARTS: Final = 250
#: It equals no other size, so that each reading of the array is written as a slice.
_UNKNOWN_SIZE: Final = var("%size", INT)
#: The vocabulary of the last statement that was asked about.
_latest: list[tuple[Statement, Vocabulary]] = []


def describe(term: Term, statement: Statement | None = None) -> str:
    """The term as text of the claim language, cut short if it is long. It never raises."""
    try:
        return show(delaborate(term, statement))
    except Exception:  # A remark is not worth a proof.
        return ELLIPSIS.name


def describe_subgoal(goal: Term, statement: Statement) -> str | None:
    """None where it would not help a reader: it is the whole statement, or calls what the claim cannot name."""
    if goal is statement.proved():
        return None
    text = describe(goal, statement)
    private = {*DEFINED, UNNAMED_RECURSION} - NAMES - _vocabulary(statement).names
    return text if private.isdisjoint(re.findall(r"\w+(?=\()", text)) else None


def delaborate(term: Term, statement: Statement | None = None, parts: int = _PARTS) -> Expr:
    """The syntax tree of about so many parts at most. Without the statement, the shapes of arrays are guessed."""
    term, vocabulary = tidy(pruned(term)), _vocabulary(statement)
    first = Delaborator(term, vocabulary, parts)
    text = first.expression(term)
    guessed = {x: shape for x, shape in first.shapes.items() if shape and x in term.free and x not in vocabulary.shapes}
    if not guessed:
        return text
    # `norm(x)` shows that x is a vector, also to a `sum(x)` that stands before it.
    second = Delaborator(term, vocabulary, parts)
    second.shapes |= {x: (_UNKNOWN_SIZE,) * len(shape) if x in first.misread else shape for x, shape in guessed.items()}
    return second.expression(term)


def write_number(term: Term) -> str | None:
    """A ground term in the tight style of witnesses, with no name but the core's own. None if it has no such text."""
    text = Delaborator(term, Vocabulary(), 4 * _PARTS).expression(tidy(pruned(term)))
    is_whole = free_names(text) <= NAMES and not any(part.op == "lam" for part in subterms(term))
    return show(text).replace(" * ", "*").replace(" / ", "/") if is_whole else None


@preloadable
def _built_in() -> Vocabulary:
    return Vocabulary(builtins.abbreviations())


def _vocabulary(statement: Statement | None) -> Vocabulary:
    built_in = _built_in()
    if statement is None:
        return built_in
    if not _latest or _latest[0][0] is not statement:
        _latest[:] = [(statement, statements.vocabulary(statement))]
    return _latest[0][1]
