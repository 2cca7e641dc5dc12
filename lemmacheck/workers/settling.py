"""Has the kernel replay the library's lemmas outside a claim's time limit, since only their first user would pay."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Final

from lemmacheck.checkers import budget
from lemmacheck.checkers.kernel import Rejected, library
from lemmacheck.checkers.verifying import settled_facts, verify_fact
from lemmacheck.workers.processes import off_the_clock

_MOST_SECONDS: Final = 60
budget.OUTER_CLOCKS["worker"] = lambda: off_the_clock(_MOST_SECONDS)


def settle(names: Iterable[str]) -> None:
    """A lemma that is rejected here is rejected again with the proof that cites it."""
    if lemmas := [n for n in names if n in library.sources() and not library.is_axiom(n) and n not in settled_facts()]:
        with budget.paused(), suppress(Rejected):
            for name in lemmas:
                verify_fact(name)
