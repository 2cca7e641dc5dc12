"""What sets a repair apart from the claim that it repairs, as reports show it."""

from dataclasses import dataclass

from lemmacheck.claims.syntax import Expr, Given
from lemmacheck.claims.syntax.printing import show


@dataclass(frozen=True)
class Change:
    """Without `old`, `new` is an added assumption."""

    old: Expr | Given | None
    new: Expr | Given

    def __str__(self) -> str:
        return f"also assume {show(self.new)}" if self.old is None else f"{_said(self.old)} becomes {_said(self.new)}"


def _said(node: Expr | Given) -> str:
    return show(node).removeprefix("given ") if isinstance(node, Given) else show(node)
