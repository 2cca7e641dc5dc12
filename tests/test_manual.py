"""The examples of the README and of docs/. Those in Python are run by tests/front/test_api.py."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import lemmacheck
from lemmacheck.cli.grammar import main

ROOT = Path(__file__).parents[1]
PATHS = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*.md")]
PAGES = {path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8") for path in PATHS}
#: Every other claim of the manual is proved.
VERDICTS = {
    "close": "refuted",
    "expansion": "refuted",
    "flat_softmax": "refuted",
    "refinement": "refuted",
    "main": "open",
    "soft_ramp": "open",
}


def blocks(language, text):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", sorted(name for name, text in PAGES.items() if blocks("claims", text)))
def test_the_claims_of_a_page_get_the_verdicts_that_it_gives(page):
    results = lemmacheck.check("\n".join(blocks("claims", PAGES[page])), timeout=60, cache=False)
    assert {r.name: r.verdict for r in results} == {r.name: VERDICTS.get(r.name, "proved") for r in results}


def test_the_steps_of_the_worked_example_prove_it():
    claim, lemma, steps = blocks("", PAGES["docs/guide/prove.md"])
    text = lemma + claim.replace("  show", steps + "  show") + "  uses winner\n"
    assert [result.verdict for result in lemmacheck.check(text, timeout=60, cache=False)] == ["proved", "proved"]


@pytest.mark.parametrize("example", [block for text in PAGES.values() for block in blocks("console", text)])
def test_a_command_prints_what_is_shown(example, tmp_path, monkeypatch):
    command, output = example.split("\n", 1)
    monkeypatch.chdir(tmp_path)
    Path("a.claims").write_text("\n".join(blocks("claims", PAGES["docs/reference/smtlib.md"])), encoding="utf-8")
    assert CliRunner().invoke(main, shlex.split(command)[2:]).stdout == output


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", PAGES[page], flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"


def test_the_reference_is_printed():
    first, other, unknown = (CliRunner().invoke(main, ["reference", *page]) for page in ([], ["Prove"], ["rate"]))
    assert first.stdout.startswith(PAGES["docs/reference/language.md"]) and "rates" in first.stdout.splitlines()[-1]
    assert other.stdout.startswith(PAGES["docs/guide/prove.md"])
    assert unknown.exit_code == 2 and "rates" in unknown.stderr
