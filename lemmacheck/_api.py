"""The functions that the package exports."""

import os
from collections.abc import Iterable

from lemmacheck._checking import check_inputs
from lemmacheck._inputs import Input, read_paths, read_string
from lemmacheck._options import Options
from lemmacheck.reports.findings import Findings


def check(
    *paths: str | os.PathLike[str],
    timeout: float = 10.0,
    jobs: int | None = None,
    cache: bool = True,
    select: str = "",
    repair: bool = False,
) -> Findings:
    """Checks files and folders, as `lemmacheck check` does. Bad input is among the findings, and raises nothing."""
    return _check(read_paths(os.fspath(path) for path in paths), Options(timeout, jobs, cache, select, repair))


def check_text(
    text: str,
    *,
    timeout: float = 10.0,
    jobs: int | None = None,
    cache: bool = True,
    select: str = "",
    repair: bool = False,
) -> Findings:
    """Checks the text of a claims file."""
    return _check([read_string(text, "<text>")], Options(timeout, jobs, cache, select, repair))


def _check(inputs: Iterable[Input], options: Options) -> Findings:
    findings = check_inputs(inputs, options)
    if findings.interrupted:
        raise KeyboardInterrupt
    return findings
