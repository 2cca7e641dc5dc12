"""The claims in the tests of the provers. Each test runs only until it has read its claim, or starts a search."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from fuzzing.mutating import whole_text
from lemmacheck.checkers.budget import Budget
from lemmacheck.claims.syntax import reading

_TESTS = Path(__file__).resolve().parents[1]
_FOLDERS = ["rules", "networks", "probability", "calculus", "elementary", "polynomial", "structures/test_deciding.py"]
_NAMES = "not (test_axioms or test_attention_paper or test_smtlib or test_meaning or test_function_search)"


def tested_claims():
    """As texts, in the order of the tests."""
    done = subprocess.run([sys.executable, "-m", __name__], cwd=_TESTS, capture_output=True, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


class _Harvester:
    def __init__(self):
        self.texts = {}

    def _parse(self, *arguments):
        self.texts[whole_text(reading.parse_problem(*arguments))] = None
        pytest.skip()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session):
        helpers = [sys.modules[name] for name in sys.modules if name.endswith("_tools")]
        for module in {*helpers, *(item.module for item in session.items)}:
            if getattr(module, "parse_problem", None) is reading.parse_problem:
                module.parse_problem = self._parse
        Budget.of = Budget.timed = lambda *_, **__: pytest.skip()


if __name__ == "__main__":
    harvester = _Harvester()
    options = ["-q", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", "-k", _NAMES]
    pytest.main([*options, *_FOLDERS], plugins=[harvester])
    print(json.dumps(list(harvester.texts)))
