"""A file that someone sent reads nothing outside its folder, and nothing private reaches an output."""

import hashlib
import json
import os
import shlex
import stat
import subprocess
import sys
from pathlib import Path

import front_fakes as fakes
import pytest
from click.testing import CliRunner

import lemmacheck
from lemmacheck.claims.syntax.reading import read_file, read_text
from lemmacheck.cli.grammar import main
from lemmacheck.formats.to_smtlib import script
from lemmacheck.reports.appendix import render
from lemmacheck.run.checking import check_inputs
from lemmacheck.run.inputs import find_inputs
from lemmacheck.run.options import Options

SECRET = "lemma secret\n show 1 = 1\n"
REACHING = 'include "../secret.claims"\nlemma a\n show 1 = 1\n uses secret\n'


@pytest.fixture(autouse=True)
def papers(own_folders):
    Path("paper/part").mkdir(parents=True)
    for name in ("secret.claims", "secret.nnet", "paper/notes.md"):
        Path(name).write_text(SECRET)
    links = {"link.claims": "../secret.claims", "link.nnet": "../secret.nnet", "up": "..", "notes.nnet": "notes.md"}
    for name, target in links.items():
        Path("paper", name).symlink_to(target)


def check(*paths, **options):
    options = Options(**{"jobs": 1, "cache": False, **options})
    return check_inputs(find_inputs(paths, options.root), options, search=fakes.SEARCH)


@pytest.mark.parametrize(
    "text",
    [
        'include "../secret.claims"',
        'include "../missing.claims"',
        'include "link.claims"',
        'include "up/secret.claims"',
        'include "part/../../secret.claims"',
        'lemma a\n show network("../secret.nnet")([1]) = [1]',
        'def f = network("up/secret.nnet")\nlemma a\n show f([1]) = [1]',
        'def one(unused) = 1\nlemma a\n show one("link.nnet") = 1',
        'lemma a\n have network("link.nnet")([1]) = [1]\n show true',
        'lemma a\n given x in real\n show x = 0\n witness x = network("link.nnet")([1])[1]',
    ],
)
def test_nothing_outside_the_folder_is_read_unless_it_is_a_root(text):
    (path := Path("paper/a.claims")).write_text(text)
    document = read_file(path)
    (error,) = document.errors
    assert "leads outside" in error.message
    assert "--root" in error.hint
    assert (document.problems, document.included, document.named_files) == ((), (), ())
    noticed = []
    assert len(read_file(path, [Path()], notice=noticed.append).named_files) == len(noticed) == 1


def test_a_link_does_not_pass_off_notes_as_a_network():
    Path("paper/a.claims").write_text('def one(unused) = 1\nlemma a\n show one("notes.nnet") = 1')
    document = read_file(Path("paper/a.claims"))
    assert (document.problems, "another kind of file" in document.errors[0].message) == ((), True)


def test_the_root_is_the_named_folder_and_links_in_it_are_resolved():
    Path("paper/common.claims").write_text("lemma common\n show 1 = 1")
    Path("paper/part/a.claims").write_text('include "../common.claims"\nlemma a\n show 1 = 1')
    Path("secret.smt2").write_text("(assert true)")
    Path("paper/link.smt2").symlink_to("../secret.smt2")
    whole = check("paper/part/a.claims", "paper")
    assert [found.name for found in whole.claims] == ["a", "common"]
    assert [found.error.place.file for found in whole.errors] == ["paper/link.claims", "paper/link.smt2"]
    Path("other").mkdir()
    assert "leads outside" in check("paper/part/a.claims", "other").errors[0].error.message


@pytest.mark.parametrize("command", ["check a.claims", "check -", "explain a.claims a", "export a.claims"])
def test_each_command_keeps_to_the_root(command, monkeypatch):
    monkeypatch.chdir("paper")
    Path("a.claims").write_text('include "../secret.claims"\nlemma a\n show 1 +')
    for options, is_refused in (("", True), ("--root ..", False)):
        result = CliRunner().invoke(main, f"{command} {options}".split(), input=Path("a.claims").read_text())
        assert ("leads outside" in result.stderr, "a.claims:3" in result.stderr.replace("<stdin>", "a.claims")) == (
            is_refused,
            True,
        )


@pytest.mark.parametrize("source", ["a.claims", 'include "../secret.claims"\n'])
def test_python_keeps_to_the_root(source, monkeypatch):
    monkeypatch.chdir("paper")
    Path("a.claims").write_text('include "../secret.claims"\n')
    with pytest.raises(lemmacheck.BadInput, match="leads outside"):
        lemmacheck.check(source)
    with pytest.raises(lemmacheck.BadInput, match="there is no claim to check"):
        lemmacheck.report(source, "a.md", root="..")


def test_pytest_keeps_to_the_root():
    Path("paper/part/a.claims").write_text(REACHING.replace("../", "../../"))
    Path("paper/part/b.claims").write_text('include "../common.claims"\nlemma b')
    Path("paper/common.claims").touch()

    def unread(*options):
        call = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", "--lemmacheck", "--co", "-q", *options]
        lines = subprocess.run(call, capture_output=True, text=True).stdout.split()
        return [line.removesuffix("::(reading)") for line in lines if line.endswith("(reading)")]

    Path("paper/up").unlink()
    assert unread("paper") == ["paper/link.claims", "paper/part/a.claims"]
    assert unread("paper/part", "--lemmacheck-root=.") == []


def test_only_its_owner_may_read_the_cache():
    home = Path(os.environ["XDG_CACHE_HOME"], "lemmacheck")
    home.mkdir(mode=0o755, parents=True)
    check("secret.claims", cache=True)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (home, *sorted(home.rglob("*")))]
    assert modes == [0o700, 0o700, 0o600]


def test_comments_and_escape_codes_stay_out_of_statements_and_exports():
    text = """def f(x) = x  # private
      # private
      + 1  # private
    lemma a  # private
      "No. #1 \x1b]0;owned\x07 \x9b2J"
      given x in real, # private "quoted"
        y in real
      show f(x) > # private
        x # private
    """
    (problem,) = read_text(text).problems
    assert "private" not in problem.text
    assert "No. #1" in problem.text
    assert read_text(problem.text).problems == (problem,)
    exported = script(problem)
    assert "private" not in exported
    assert exported.replace("\n", "").isprintable()


def test_the_appendix_identifies_and_repeats_the_run(monkeypatch):
    Path("paper/m.nnet").write_text("weights")
    Path("paper/a.claims").write_text(REACHING + 'lemma wrong\n show 3 = network("m.nnet")([1])[1]')
    check("paper/a.claims", root=Path(), cache=True, timeout=60)
    first = check("paper/a.claims", root=Path(), cache=True, timeout=5, select="a")
    text = render(first, ".md").decode()
    assert "**This is a partial check.**" in text
    assert "says nothing about one other claim" in text
    for name, content in (("../secret.claims", SECRET), ("m.nnet", "weights")):
        assert f"SHA-256 of `{name}`: `{hashlib.sha256(content.encode()).hexdigest()}`" in text
    command = "check a.claims -k a --root .. --timeout 60 --certificates certificates"
    assert f"    lemmacheck {command}\n" in text
    monkeypatch.chdir("paper")
    again = subprocess.run(fakes.command(*shlex.split(command), "--json"), capture_output=True)
    assert [(claim["name"], claim["verdict"]) for claim in json.loads(again.stdout)["claims"]] == [("a", "proved")]
