from dataclasses import dataclass

import pytest
from click.testing import CliRunner

from lemmacheck.claims.syntax.reading import read_text
from lemmacheck.cli.grammar import main


@dataclass
class Imported:
    status: int
    text: str
    messages: str

    @property
    def claims(self):
        document = read_text(self.text)
        assert (self.status, document.errors) == (0, ()), self.messages
        return {problem.claim.name: problem.claim for problem in document.problems}

    @property
    def uses(self):
        return {name: [used.name for used in claim.uses] for name, claim in self.claims.items() if claim.uses}

    @property
    def quotes(self):
        return [claim.quotes[0] for claim in self.claims.values()]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def invoke(*arguments):
        result = CliRunner().invoke(main, ["import", *arguments], catch_exceptions=False)
        return Imported(result.exit_code, result.stdout, result.stderr)

    return invoke


@pytest.fixture
def imported(run, tmp_path):
    """Imports paper/main.tex, with other files beside it."""

    def invoke(text, files=(), *arguments):
        for name, content in {"main.tex": text, **dict(files)}.items():
            path = tmp_path / "paper" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return run("paper/main.tex", *arguments)

    return invoke
