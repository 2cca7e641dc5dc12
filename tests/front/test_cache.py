import hashlib
import json
import subprocess

import front_fakes as fakes
import pytest

FALSE = "lemma a\n given x in real\n show 3 * x < 0.5\n"


def entries(folder):
    return [path for path in (folder / ".cache").rglob("*") if path.is_file()]


def test_a_second_run_replays_the_same_outcome(scripted):
    (first,) = scripted(FALSE, cache=True).claims
    (second,) = scripted("\n# moved\n" + FALSE + " expect open", cache=True).claims
    assert (first.cached, second.cached) == (False, True)
    assert second.outcome == first.outcome


@pytest.mark.parametrize(
    "changed", [FALSE.replace("real", "nat"), FALSE + " witness x = 1", FALSE + " uses b\nlemma b\n show 6 = 6"]
)
def test_a_changed_job_is_searched_again(scripted, changed):
    scripted(FALSE, cache=True)
    assert not scripted(changed, cache=True).claims[0].cached


def test_an_edit_searches_again_only_for_what_depends_on_it(scripted):
    text = """
        def c = 1
        lemma base
          show 1 = c
        lemma user
          have 1 > 0
          show 1 = 1
          uses base
        lemma other
          show 1 = 2
    """
    scripted(text, cache=True)
    edited = scripted("# a new line\n" + text.replace("c = 1", "c = 2"), cache=True)
    assert {found.name: found.cached for found in edited.claims} == {"base": False, "user": False, "other": True}


def test_nothing_is_kept_of_a_crash_or_without_the_cache(scripted, tmp_path):
    scripted(FALSE, cache=False)
    scripted("lemma crash\n show 8 = 8\nlemma mistyped\n show 7 = 7", cache=True)
    assert entries(tmp_path) == []


def test_an_open_claim_is_remembered_until_the_time_limit_grows(scripted):
    text = "lemma gives_up\n show 6 = 6\nlemma overruns\n show 9 = 9"
    first, same, shorter = (scripted(text, cache=True, timeout=limit).claims for limit in (0.2, 0.2, 0.1))
    assert [found.cached for found in (*first, *same, *shorter)] == [False] * 2 + [True] * 4
    assert [found.outcome for found in first] == [found.outcome for found in shorter]
    assert "time limit of 0.2 s" in shorter[1].outcome.reason
    assert not scripted(text, cache=True, timeout=5, select="gives_up").claims[0].cached


def test_a_decided_claim_is_kept_whatever_the_time_limit(scripted):
    scripted(FALSE, cache=True, timeout=5)
    assert scripted(FALSE, cache=True, timeout=50).claims[0].cached


def forge(path, old, new):
    content = path.read_bytes().split(b"\n", 1)[1].replace(old, new)
    return hashlib.sha256(path.stem.encode() + content).hexdigest().encode() + b"\n" + content


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: forge(path, b'["json", "refuted"]', b'["json", "proved"]'),
        lambda path: forge(path, b'["json", "refuted"]', b'["json", "open"]'),
        lambda path: forge(path, b'"Outcome"', b'"Reading"'),
        lambda path: path.read_bytes()[:50],
        lambda path: path.read_bytes().replace(b"1/3", b"1/4"),
    ],
)
def test_a_damaged_entry_is_not_believed_and_is_mended(scripted, tmp_path, damage):
    scripted(FALSE, cache=True)
    (entry,) = entries(tmp_path)
    whole = entry.read_bytes()
    assert damage(entry) != whole
    entry.write_bytes(damage(entry))
    (found,) = scripted(FALSE, cache=True).claims
    assert (found.verdict, found.cached, entry.read_bytes()) == ("refuted", False, whole)


def test_a_killed_run_keeps_what_it_had_decided(scripted, tmp_path):
    text = FALSE + "lemma b\n show 9 = 0"
    (tmp_path / "a.claims").write_text(text)
    with subprocess.Popen(fakes.command("check", "a.claims", "--timeout", "60")) as run:
        assert fakes.eventually(
            lambda: (tmp_path / "hanging").exists() and any(e.name[0] != "." for e in entries(tmp_path))
        )
        run.kill()
    assert len(entries(tmp_path)) == 1
    assert scripted(text, cache=True, select="a").claims[0].cached


def test_two_runs_at_once_lose_nothing(scripted, tmp_path):
    text = "".join(f"lemma a{k}\n show {k % 6 + 1} = {k}\n" for k in range(12))
    (tmp_path / "a.claims").write_text(text)
    runs = [subprocess.Popen(fakes.command("check", "a.claims", "--json"), stdout=subprocess.PIPE) for _ in range(2)]
    verdicts = [[claim["verdict"] for claim in json.loads(run.communicate()[0])["claims"]] for run in runs]
    again = scripted(text, cache=True).claims
    assert verdicts == [[found.verdict for found in again]] * 2 == [list(fakes.SCRIPT.values()) * 2] * 2
    assert all(found.cached for found in again)


def test_an_unwritable_cache_is_harmless(scripted, tmp_path):
    (tmp_path / ".cache").touch()
    assert scripted(FALSE, cache=True).claims[0].verdict == "refuted"
