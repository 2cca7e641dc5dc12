"""The settings of a run."""

from dataclasses import dataclass
from pathlib import Path

LONGEST_TIMEOUT = 1_000_000
#: A paper has hundreds of links, and most of those that can be proved are proved at once.
SCAN_TIMEOUT = 1.0


@dataclass(frozen=True)
class Options:
    timeout: float = 10.0
    #: None for all cores.
    jobs: int | None = None
    cache: bool = True
    #: Only the claims whose names hold this text, in any letter case.
    select: str = ""
    #: Whether to look for repairs of failed claims, and for needless assumptions of proved ones.
    repair: bool = False
    #: Whether to work out why each counterexample is one: a failing point, a value, a true order.
    evidence: bool = False
    #: The address of a Dask scheduler, which then runs the searches.
    scheduler: str | None = None
    #: Only the claims with just these names.
    only: frozenset[str] | None = None
    #: Whether each outcome comes with the trace of its search for a proof.
    trace: bool = False
    #: Repairs only for the claims with these names, rather than for all of `only`.
    repair_only: frozenset[str] | None = None
    #: A further folder in which the inputs may name files.
    root: Path | None = None

    def __post_init__(self) -> None:
        if not 0 < self.timeout <= LONGEST_TIMEOUT:
            raise ValueError(f"the timeout must be more than 0 and at most {LONGEST_TIMEOUT:,} seconds")
        if self.jobs is not None and self.jobs < 1:
            raise ValueError("the number of jobs must be at least 1")
        if self.scheduler is not None and not self.scheduler.strip():
            raise ValueError("the scheduler's address is empty; give it as tcp://HOST:PORT")
        if self.root is not None and not self.root.is_dir():
            raise ValueError(f"the root {str(self.root)!r} is not a folder")

    def selects(self, name: str) -> bool:
        return self.select.casefold() in name.casefold() and (self.only is None or name in self.only)
