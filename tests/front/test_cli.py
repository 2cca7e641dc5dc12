"""The command line around a scripted search. test_end_to_end.py has the real one."""

import json
import os
import signal
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import front_fakes as fakes
import pytest
from click.shell_completion import ShellComplete
from click.testing import CliRunner

from lemmacheck.cli.grammar import main

FALSE = "lemma a\n show 3 = 0\n"


def invoke(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_help_imports_nothing_heavy():
    script = (
        "import sys\nfrom lemmacheck.cli.grammar import main\n"
        "main(['--help'], standalone_mode=False)\nprint(*sys.modules)"
    )
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "click" in modules
    assert not modules & {"rich", "flint", "z3", "numpy", "lemmacheck.claims", "multiprocessing"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("check a.claims --timeout 0", "the timeout must be more than 0"),
        ("check a.claims --timeout nan", "the timeout must be more than 0"),
        ("check a.claims --jobs 0", "at least 1"),
        ("check a.claims --certificates a.claims/inside", "cannot write"),
        ("report a.claims -o a.claims", "must end in .md"),
        ("report a.claims -o a.claims/appendix.md", "cannot write"),
        ("verify nowhere", "does not exist"),
        ("check - --watch", "cannot follow standard input"),
        ("check a.claims --scheduler=", "address is empty"),
        ("explain a.claims aa", "did you mean a?"),
        ("explain missing.claims a", "there is no such file"),
        ("examples nothing", "the library has: "),
    ],
)
def test_bad_arguments_are_refused_before_any_work(arguments, words):
    Path("a.claims").write_text(FALSE)
    result = invoke(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_examples_are_listed_and_copied_but_never_overwrite():
    assert "attention" in invoke("examples").stdout
    assert [invoke("examples", "attention", "-o", "here").exit_code for _ in range(2)] == [0, 0]
    copy = Path("here/attention.claims")
    assert "arXiv:2504.19901" in copy.read_text(encoding="utf-8")
    copy.write_text("mine")
    assert invoke("examples", "--all", "-o", "here").exit_code == 2
    assert copy.read_text() == "mine"


def test_standard_input_is_read_in_any_encoding_and_certificates_are_written():
    text = "lemma δ\n have 3 = 1\n show 1 = 1\nlemma ε\n show 3 = 0\nlemma unknown\n show 6 = 0"
    call = fakes.command("check", "-", "--json", "--certificates", "out")
    done = subprocess.run(call, input=text.encode("utf-16"), capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
    assert [claim["name"] for claim in json.loads(done.stdout)["claims"]] == ["δ", "ε", "unknown"]
    verdicts = {path.name: json.loads(path.read_text())["verdict"] for path in Path("out").iterdir()}
    assert verdicts == {"stdin._.json": "proved", "stdin._.line2.json": "refuted", "stdin._-2.json": "refuted"}


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_is_quiet_and_keeps_the_status(options):
    Path("a.claims").write_text("lemma a\n show 6 = 0")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(fakes.command("check", "a.claims", *options), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (3, b"")


def test_ctrl_c_prints_what_is_known_and_writes_no_appendix():
    Path("a.claims").write_text(FALSE + "lemma b\n show 9 = 0\n expect proved\nlemma unreached\n show 1 = 0")
    call = fakes.command("report", "a.claims", "-o", "a.md", "--jobs", "1", "--timeout", "60")
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as run:
        assert fakes.eventually(Path("hanging").exists)
        run.send_signal(signal.SIGINT)
        out, err = run.communicate()
    assert (run.returncode, err) == (130, "No appendix was written.\n")
    assert "1 refuted, 2 open\n" in out
    assert "Interrupted, with 2 claims unfinished" in out
    assert "unreached" not in out
    assert not Path("a.md").exists()


def test_watching_follows_an_included_file_and_drops_a_stale_run():
    Path("a.claims").write_text('include "b.claims"\n' + FALSE + "lemma c\n show 1 = 1\n uses b")
    Path("b.claims").write_text("lemma b\n show 9 = 0")
    call = fakes.command("check", "a.claims", "--watch", "--timeout", "60", "--jobs", "1", "-v")
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as run:

        def next_round():
            return "".join(takewhile(lambda line: not line.startswith("Watching"), run.stdout))

        try:
            assert fakes.eventually(Path("hanging").exists)
            Path("b.claims").write_text("lemma b\n show 3 = 10")
            first = next_round()
            Path("b.claims").write_text("lemma b\n show 1 +")
            second = next_round()
        finally:
            run.send_signal(signal.SIGINT)
    assert run.returncode == 130
    assert "b is refuted" in first
    assert "b.claims:2:" in second
    assert "replayed from the cache" in second


@pytest.mark.parametrize(
    ("place", "names"), [("eq. (B.19)", ["one", "two"]), ("B.1", ["three"]), ("B.19", ["one", "two"])]
)
def test_explain_finds_a_claim_by_its_place(place, names):
    places = {"one": "Eq. (B.19)", "two": "Eq. (B.19)", "three": "Appendix B.1", "fix": "Eq. (B.19)"}
    Path("a.claims").write_text("".join(f'step {name}\nat "{at}"\n' for name, at in places.items()) + "encoding ours")
    output = CliRunner().invoke(main, ["explain", "a.claims", place, "--no-repair", "--no-cache", "-j1"]).stdout
    assert [line.split()[1] for line in output.splitlines() if line.startswith("step ")] == names


@pytest.mark.parametrize("command", ["check", "report", "export", "explain", "verify", "import"])
def test_the_shell_completes_files(command):
    completions = ShellComplete(main, {}, "lemmacheck", "_COMPLETE").get_completions([command], "pa")
    assert [completion.type for completion in completions] == ["file"]


def test_explain_tells_one_story():
    Path("a.claims").write_text(
        'def k = 2\nlemma base\n show 6 = 0\nstep it "A title"\n quote "Its words"\n show 3 = k\n uses base\n'
        "claim mended\n show 1 = 1\n repairs it\ntheorem main\n uses it\nlemma unrelated\n show 9 = 9"
    )
    done = subprocess.run(fakes.command("explain", "a.claims", "it", "--no-repair"), capture_output=True, text=True)
    assert (done.returncode, done.stderr, Path("hanging").exists()) == (1, "", False)
    story = " ".join(done.stdout.split())
    assert story.startswith('def k = 2 step it "A title" show 3 = k uses base')
    for part in ("Its words", "witness x = 1/2", "mended (proved)", "uses base (open)", "used by main"):
        assert part in story
