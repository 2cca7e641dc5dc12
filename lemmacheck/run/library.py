"""The facts that a claim may name in `uses`. The library is imported late, since most runs name none."""

from collections.abc import Collection
from functools import cache

from lemmacheck.claims.syntax import Problem


@cache
def usable_facts() -> Collection[str]:
    from lemmacheck.checkers.facts import available
    from lemmacheck.checkers.kernel import library

    return dict.fromkeys(filter(available, library.sources()))


def fact(name: str) -> Problem:
    from lemmacheck.checkers.kernel import library

    return library.problems()[name]
