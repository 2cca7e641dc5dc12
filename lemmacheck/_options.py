"""The settings of a run."""

from dataclasses import dataclass

LONGEST_TIMEOUT = 1_000_000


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

    def __post_init__(self) -> None:
        if not 0 < self.timeout <= LONGEST_TIMEOUT:
            raise ValueError(f"the timeout must be more than 0 and at most {LONGEST_TIMEOUT:,} seconds")
        if self.jobs is not None and self.jobs < 1:
            raise ValueError("the number of jobs must be at least 1")
