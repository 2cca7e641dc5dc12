"""`verify` shows what it verified, and a folder of certificates or a cache never speaks for another statement."""

import json
import shutil
from pathlib import Path

import front_fakes as fakes
import pytest
from click.testing import CliRunner

import lemmacheck
from lemmacheck.checkers.verifying import verify
from lemmacheck.cli import commands
from lemmacheck.cli.grammar import main
from lemmacheck.run.checking import check_inputs
from lemmacheck.workers.verification import replay, replay_file

TESTS = Path(__file__).resolve().parents[1]


def invoke(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def test_verify_prints_what_the_kernel_read_and_rejects_a_repeated_key():
    """The deep certificate meets a second limit on recursion in Python 3.12."""
    names = ("certificates/refuted.json", "deep_recursion.json", "forgeries")
    result = invoke("verify", "--jobs=1", *(TESTS / "kernel" / name for name in names))
    text = " ".join(result.stdout.split())
    assert "statement lemma zero_is_one show 0 = 1 assumes hoeffding unproved cited hoeffding show false" in text
    assert 'two_statements.json reason the key "statement" is repeated' in text
    assert "x^2 >= x witness x = sqrt(2) / 2" in text
    assert "verified recursion is proved" in text
    assert (result.exit_code, "3 of 5 certificates verified" in text) == (1, True)


@pytest.mark.parametrize("path", sorted(TESTS.glob("released/read_otherwise/*.json")), ids=lambda path: path.stem)
def test_a_certificate_of_the_first_release_is_migrated_just_if_its_verdict_was_right(path):
    is_right = path.stem.startswith("right")
    (found,) = replay_file(str(path), 60)
    assert (bool(found), found.migrated) == (is_right, is_right)
    assert not next(replay("", {**json.loads(path.read_text()), "revision": 2}, 60))


def test_networks_are_told_apart_by_content():
    shutil.copytree(TESTS / "structures/networks/two", "two")

    def verdicts():
        results = lemmacheck.check("two/main.claims", jobs=1, timeout=60)
        assert [verify(result.certificate).verdict for result in results] == [result.verdict for result in results]
        return [(result.verdict, result.cached) for result in results]

    assert verdicts() == [("proved", False)] * 2
    shutil.copy("two/after.nnet", "two/model.nnet")
    assert verdicts() == [("refuted", False)] * 2


@pytest.fixture
def written(monkeypatch):
    """Checks a text with the scripted search, and lists the folder of certificates."""
    monkeypatch.setattr(commands, "check_inputs", lambda *arguments: check_inputs(*arguments, fakes.SEARCH))

    def run(text, *options, file="a.claims"):
        Path(file).write_text(text)
        run.stderr = invoke("check", file, "--no-cache", "--jobs=1", "--certificates", "out", *options).stderr
        return sorted(path.stem for path in Path("out").iterdir())

    return run


PROVED, OPEN = "show 1 = 1", "show 6 = 1"


def test_the_certificates_of_claims_that_are_open_renamed_or_mended_go(written):
    before = f"lemma a\n{PROVED}\nlemma b\n{PROVED}\nlemma c\ngiven x in real\nhave 3 = x\n{PROVED}"
    assert written(before) == ["a.a", "a.b", "a.c", "a.c.line7"]
    assert written(f"lemma a\n{OPEN}\nlemma d\n{PROVED}\nlemma c\n{PROVED}") == ["a.c", "a.d"]
    assert not written.stderr


def test_what_the_run_did_not_check_or_we_did_not_write_stays_and_is_named(written):
    written(f"lemma b\n{PROVED}", file="a.other.claims")
    written(f"lemma one\n{PROVED}\nlemma two\n{PROVED}")
    Path("out/a.notes.json").write_text("{}")
    assert written(f"lemma one\n{OPEN}\nlemma two\n{PROVED}", "-k", "one") == ["a.notes", "a.other.b", "a.two"]
    assert "Not from this run, and left in place: out/a.notes.json and 2 more" in written.stderr


def test_an_edited_certificate_of_an_open_claim_goes_only_by_force(written):
    written(f"lemma a\n{PROVED}")
    Path("out/a.a.json").write_text("{}")
    assert written(f"lemma a\n{OPEN}") == ["a.a"]
    assert written(f"lemma a\n{OPEN}", "--force") == []
