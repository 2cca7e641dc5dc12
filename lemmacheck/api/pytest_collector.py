"""Each claim of a `.claims` file as a test, which passes if `lemmacheck check` would exit with 0 for it."""

import io
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from lemmacheck.claims.syntax import Claim, Show
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.reports import terminal
from lemmacheck.reports.findings import ClaimFinding, DocumentFindings, ErrorFinding, ExitStatus
from lemmacheck.reports.screen import Screen
from lemmacheck.run.checking import check_inputs
from lemmacheck.run.inputs import find_inputs, read_inputs
from lemmacheck.run.options import Options
from lemmacheck.workers.pool import Pool


class Collection:
    def __init__(self, config: pytest.Config) -> None:
        root = config.getoption("lemmacheck_root")
        try:
            # From the root directory, so that it can stand in `addopts`.
            self._options = Options(
                config.getoption("lemmacheck_timeout"), root=config.rootpath / root if root else None
            )
        except ValueError as error:
            raise pytest.UsageError(f"lemmacheck: {error}") from None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "ClaimsFile | None":
        if file_path.suffix != ".claims":
            return None
        return ClaimsFile.from_parent(parent, path=file_path, options=self._options)


class ClaimsFile(pytest.File):
    def __init__(self, *, options: Options, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._options = options

    def collect(self) -> Iterator[pytest.Item]:
        """Mistakes make a test that fails, since an error of collection would keep every other test from running."""
        named = [self.config.invocation_params.dir / path for path in self.config.args]
        with Pool(jobs=1) as pool:
            unread = find_inputs([str(self.path)], self._options.root, named)
            (self._input,) = read_inputs(unread, self._options.timeout, pool)
        document = self._input.document
        for problem in document.problems:
            yield ClaimTest.from_parent(self, name=problem.claim.name, claim=problem.claim)
        if document.errors:
            yield ReadingTest.from_parent(self, name="(reading)")

    @cached_property
    def findings(self) -> DocumentFindings:
        """The claims that pytest selected are checked in one run, on all cores, when the first is asked for."""
        names = frozenset(item.name for item in self.session.items if item.parent is self)
        findings = check_inputs([self._input], replace(self._options, only=names))
        if findings.interrupted:
            raise KeyboardInterrupt
        return findings.documents[0]


class _Test(pytest.Item):
    parent: ClaimsFile

    def _fail_with(self, errors: tuple[ErrorFinding, ...]) -> None:
        text = io.StringIO()
        terminal.print_errors(errors, Screen(text))
        pytest.fail(text.getvalue(), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class ReadingTest(_Test):
    def runtest(self) -> None:
        self._fail_with(self.parent.findings.errors)


class ClaimTest(_Test):
    def __init__(self, *, claim: Claim, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._claim = claim

    def runtest(self) -> None:
        document = self.parent.findings
        found = document.claim(self.name)
        if found is None:
            return self._fail_with(document.errors)
        is_prose = not any(isinstance(clause, Show) for clause in self._claim.clauses)
        if (
            found.verdict == "open"
            and not (found.gaps or self._claim.expect)
            and (is_prose or self._claim.kind == "cited")
        ):
            pytest.skip("it is stated only in prose" if is_prose else "it is cited, and open")
        if found.exit_status != ExitStatus.OK:
            text = io.StringIO()
            with room_to_recurse():
                terminal.print_claim(found, document, Screen(text))
            pytest.fail(f"{_shortfall(found)}\n\n{text.getvalue()}", pytrace=False)
        return None

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._claim.place.line - 1, self.name


def _shortfall(found: ClaimFinding) -> str:
    """The line that pytest's summary shows."""
    if found.meets_expect is False:
        return f"{found.verdict}, but expected {found.claim.expect}"
    return found.label + (f", with gaps: {', '.join(found.gaps)}" if found.gaps else "")
