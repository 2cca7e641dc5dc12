"""An output replaces only a file that we wrote and that nobody has edited since."""

import json
import os
import stat
from pathlib import Path

import front_fakes as fakes
import pytest
from click.testing import CliRunner

import lemmacheck
from lemmacheck.api.results import Results
from lemmacheck.cli import commands
from lemmacheck.cli.grammar import main
from lemmacheck.formats.files import Occupied, is_ours, write_output
from lemmacheck.run.checking import check_inputs

CLAIMS = "lemma a\n given x in real\n have 3 = x\n show 1 = 1\n"
COMMANDS = {
    "a.md": "report a.claims --no-repair -o a.md",
    "a.tex": "report a.claims --no-repair -o a.tex",
    "a.html": "report a.claims --no-repair -o a.html",
    "a.pdf": "report a.claims --no-repair -o a.pdf",
    "out/a.a.json": "check a.claims --certificates out",
    "out/a.a.line3.json": "check a.claims --certificates out",
    "out/a.a.smt2": "export a.claims -o out",
}


@pytest.fixture
def runs(monkeypatch):
    """The runs of the scripted search so far."""
    started = []

    def check(inputs, options, watch):
        started.append(options)
        return check_inputs(inputs, options, watch, fakes.SEARCH)

    monkeypatch.setattr(commands, "check_inputs", check)
    Path("a.claims").write_text(CLAIMS)
    Path("out").mkdir()
    return started


def invoke(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_users_file_is_refused_before_any_work(runs, name):
    Path(name).write_text("mine")
    result = invoke(COMMANDS[name])
    assert (result.exit_code, result.stdout, runs) == (2, "", [])
    assert f"'{name}' was left alone" in result.stderr
    assert "--force" in result.stderr
    assert Path(name).read_text() == "mine"


@pytest.mark.parametrize("name", ["a.pdf", "out/a.a.json", "out/a.a.smt2"])
def test_our_own_file_is_replaced_until_it_is_edited_and_keeps_its_mode(runs, name):
    path = Path(name)
    path.write_text("mine")
    path.chmod(0o640)
    assert invoke(f"{COMMANDS[name]} --force").exit_code != 2
    assert invoke(COMMANDS[name]).exit_code != 2
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    path.write_bytes(edited := path.read_bytes() + b"\n")
    assert invoke(COMMANDS[name]).exit_code == 2
    assert path.read_bytes() == edited


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", b"# a\n"),
        ("a.TEX", b"\\section{a}\n"),
        ("a.html", b"<html>a</html>\n"),
        ("a.pdf", b"%PDF-1.7 a\nstartxref\n9\n%%EOF"),
        ("a.smt2", b"(assert a)\n"),
        ("a.json", b'{"a": {}}\n'),
    ],
)
def test_any_edit_breaks_the_seal(name, content):
    write_output(path := Path(name), content)
    written = path.read_bytes()
    assert is_ours(path)
    for position in range(len(written)):
        path.write_bytes(written[:position] + written[position + 1 :])
        assert not is_ours(path)
    with pytest.raises(Occupied):
        write_output(path, content)


def test_a_sealed_certificate_is_json():
    write_output(Path("a.json"), b'{"a": {}}\n')
    assert json.loads(Path("a.json").read_text())["a"] == {}


@pytest.mark.parametrize("name", ["a.md", "out/a.a.json", "out/a.a.smt2"])
@pytest.mark.parametrize("target", ["kept.md", "missing.md"])
def test_nothing_is_written_through_a_link(runs, name, target):
    write_output(Path("kept.md"), b"kept\n")
    before = Path("kept.md").read_bytes()
    Path(name).symlink_to(Path(target).absolute())
    assert "it is a link" in invoke(COMMANDS[name]).stderr
    assert invoke(f"{COMMANDS[name]} --force").exit_code != 2
    assert is_ours(Path(name))
    assert (Path("kept.md").read_bytes(), Path("missing.md").exists()) == (before, False)


@pytest.mark.parametrize("command", ["check a.claims --certificates link", "export a.claims -o link"])
def test_an_output_folder_may_not_be_a_link(runs, command):
    Path("link").symlink_to("out")
    assert "it is a link to" in invoke(f"{command} --force").stderr
    assert not os.listdir("out")


def test_other_files_in_the_folder_are_not_in_the_way(runs):
    for name in ("a.notes.json", "a.a.txt", "b.a.json"):
        Path("out", name).write_text("mine")
    assert invoke("check a.claims --certificates out").exit_code == 1
    assert [Path("out", name).read_text() for name in ("a.notes.json", "a.a.txt", "b.a.json")] == ["mine"] * 3


def test_python_refuses_likewise_and_takes_an_empty_file(scripted):
    results = Results(scripted(CLAIMS))
    Path("a.tex").write_text("mine")
    with pytest.raises(FileExistsError, match="force=True"):
        lemmacheck.report("missing.claims", "a.tex")
    assert Path("a.tex").read_text() == "mine"
    Path("b.tex").touch()
    for name, force in (("a.tex", True), ("a.tex", False), ("b.tex", False)):
        lemmacheck.report(results, name, force=force)
        assert is_ours(Path(name))
