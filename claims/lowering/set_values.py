"""Sets as values: the built-ins that make them and that speak of them."""

from collections.abc import Callable, Sequence
from typing import Final

from lemmacheck.claims import syntax
from lemmacheck.claims.lowering.context import Context, Scope
from lemmacheck.claims.lowering.sets import Finite, Set, as_set, interval, power
from lemmacheck.claims.lowering.values import Value


def listing(context: Context, members: Sequence[Value]) -> Set:
    return Finite(context, [context.scalar(member) for member in members])


def image(context: Context, node: syntax.Image, scope: Scope) -> Set:
    return Finite(context, [context.unknown("an image set")])


Set.overloads["^"] = lambda context, base, size: power(as_set(base), (context.size(size),))

FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {"interval": lambda context, a, b: interval(context, a, b)}
#: Those that only sets have. Their meanings, like that of `convex` for a set, are in `Set.overloads`.
PROPERTIES: Final[tuple[str, ...]] = ()
