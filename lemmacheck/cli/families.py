"""Says what is wrong with a user's files of families, before a search could stumble on it."""

from collections.abc import Iterator
from importlib import import_module

from lemmacheck.claims.errors import InputError
from lemmacheck.cli.streams import standard_screens
from lemmacheck.workers.pool import Pool, Task

_SECONDS = 10


def families_are_readable() -> bool:
    task = Task("", _first_mistake, _SECONDS)
    with Pool(jobs=1) as pool:
        pool.run_all([task], _load_catalogue)
    if mistake := task.result or (task.trouble and f"its reading {task.trouble}"):
        with standard_screens() as (_, err):
            err.line(f"error in a file that LEMMACHECK_FAMILIES names: {mistake}")
    return not mistake


def _load_catalogue() -> None:
    import_module("lemmacheck.counterexamples.functions.catalogue")


def _first_mistake() -> Iterator[str]:
    from lemmacheck.counterexamples.functions.catalogue import families

    try:
        families()
    except InputError as error:
        yield str(error)
