from textwrap import dedent

import front_fakes
import pytest

from lemmacheck.run.checking import check_inputs
from lemmacheck.run.inputs import find_inputs
from lemmacheck.run.options import Options


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    for name in ("LEMMACHECK_DEBUG", "FORCE_COLOR", "NO_COLOR", "COLUMNS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def scripted(tmp_path):
    """Checks a text, saved as a.claims, with the search of front_fakes."""

    def run(text, paths=("a.claims",), watch=lambda _: None, search=front_fakes.SEARCH, **options):
        (tmp_path / "a.claims").write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return check_inputs(find_inputs(paths), Options(**{"jobs": 2, "cache": False, **options}), watch, search)

    return run
