"""The examples of the README and of docs/. Those in Python are run by tests/front/test_api.py."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import lemmacheck
from lemmacheck.cli.grammar import main

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
PAGES |= {f"reference/{path.name}": path.read_text(encoding="utf-8") for path in ROOT.glob("docs/reference/*.md")}
#: Every other claim of the manual is proved.
VERDICTS = {
    "close": "refuted",
    "dropped_again": "refuted",
    "dropped_factor": "refuted",
    "flat_softmax": "refuted",
    "jacobian_peak": "refuted",
    "refinement": "refuted",
    "softmax_constant": "refuted",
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
    claim, lemma, steps = blocks("", PAGES["proving.md"])
    text = lemma + claim.replace("  show", steps + "  show") + "  uses winner\n"
    assert [result.verdict for result in lemmacheck.check(text, timeout=60, cache=False)] == ["proved", "proved"]


@pytest.mark.parametrize("example", [block for text in PAGES.values() for block in blocks("console", text)])
def test_a_command_prints_what_is_shown(example, tmp_path, monkeypatch):
    command, output = example.split("\n", 1)
    monkeypatch.chdir(tmp_path)
    Path("a.claims").write_text("\n".join(blocks("claims", PAGES["smtlib.md"])), encoding="utf-8")
    assert CliRunner().invoke(main, shlex.split(command)[2:]).stdout == output


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_somewhere(page):
    folder = ROOT if page == "README.md" else (ROOT / "docs" / page).parent
    prose = re.sub(r"```.*?```|`[^`]*`", "", PAGES[page], flags=re.DOTALL)
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", prose)
    assert [target for target in targets if not (folder / target).exists()] == []
