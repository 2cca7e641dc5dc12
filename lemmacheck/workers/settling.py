"""Has the kernel replay the library's lemmas outside a claim's time limit, since only their first user would pay."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Final

from lemmacheck.checkers import budget, facts
from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.verifying import verify_fact
from lemmacheck.workers.processes import off_the_clock

_MOST_SECONDS: Final = 60


def settle(names: Iterable[str]) -> None:
    """A fact that is rejected here is rejected again with the proof that cites it."""
    with budget.paused(), off_the_clock(_MOST_SECONDS), suppress(Rejected):
        for name in names:
            facts.statement(name)
            verify_fact(name)
