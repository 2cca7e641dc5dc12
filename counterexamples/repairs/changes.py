"""What sets a repair apart from the claim that it repairs, and how many are shown. It loads no numerics."""

from dataclasses import dataclass
from typing import Final

from lemmacheck.claims.syntax import Expr, Given
from lemmacheck.claims.syntax.printing import show

MOST_OFFERED: Final = 3
#: A repair that scores this much worse than the best is not worth the reader's time.
SPREAD: Final = 0.45
#: What the lack of a proof adds to a score.
UNPROVED: Final = 0.25


@dataclass(frozen=True)
class Change:
    """Without `old`, `new` is an added assumption."""

    old: Expr | Given | None
    new: Expr | Given

    def __str__(self) -> str:
        return f"also assume {show(self.new)}" if self.old is None else f"{_said(self.old)} becomes {_said(self.new)}"


def _said(node: Expr | Given) -> str:
    return show(node).removeprefix("given ") if isinstance(node, Given) else show(node)
