"""What a worker builds only when it needs it, and a fork server may build beforehand for all of them."""

import functools
from collections.abc import Callable
from typing import Final, TypeAlias, TypeVar, TypeVarTuple, cast

from lemmacheck.checkers import work
from lemmacheck.checkers.kernel import heartbeat
from lemmacheck.claims.core.terms import namespace

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
Call: TypeAlias = tuple[Callable[..., object], tuple[object, ...]]

#: The results so far in this process, oldest first.
BUILT: Final[dict[Call, object]] = {}


def preloadable(function: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """A cache whose misses cost no work and shift no fresh name, so that a search is the same in either case."""

    @functools.wraps(function)
    def cached(*arguments: *Arguments) -> Result:
        call: Call = cached, arguments
        if call not in BUILT:
            label = ".".join([function.__name__, *map(str, call[1])])
            with work.uncounted(), namespace(label), heartbeat.listening(lambda: None):
                BUILT[call] = function(*arguments)
        return cast(Result, BUILT[call])

    return cached


def build(call: Call) -> None:
    function, arguments = call
    function(*arguments)
