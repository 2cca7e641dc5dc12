"""The facts that a claim may name in `uses`."""

from collections.abc import Mapping
from functools import cache

from lemmacheck.claims.syntax import Problem


@cache
def usable_facts() -> Mapping[str, Problem]:
    """Imported and read late, since most runs name no fact and only their workers need the library."""
    from lemmacheck.checkers.facts import available
    from lemmacheck.checkers.kernel import library

    return {name: problem for name, problem in library.problems().items() if available(name)}
