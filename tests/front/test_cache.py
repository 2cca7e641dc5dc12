import hashlib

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


def test_nothing_is_kept_of_open_claims_or_without_the_cache(scripted, tmp_path):
    scripted(FALSE, cache=False)
    scripted("lemma a\n show 6 = 6", cache=True)
    assert entries(tmp_path) == []


def forge(entry):
    content = entry.split(b"\n", 1)[1].replace(b'["json", "refuted"]', b'["json", "proved"]')
    return hashlib.sha256(content).hexdigest().encode() + b"\n" + content


@pytest.mark.parametrize("damage", [forge, lambda entry: entry[:50], lambda entry: entry.replace(b"1/3", b"1/4")])
def test_a_damaged_entry_is_not_believed(scripted, tmp_path, damage):
    scripted(FALSE, cache=True)
    (entry,) = entries(tmp_path)
    assert damage(entry.read_bytes()) != entry.read_bytes()
    entry.write_bytes(damage(entry.read_bytes()))
    (found,) = scripted(FALSE, cache=True).claims
    assert (found.verdict, found.cached) == ("refuted", False)


def test_an_unwritable_cache_is_harmless(scripted, tmp_path):
    (tmp_path / ".cache").touch()
    assert scripted(FALSE, cache=True).claims[0].verdict == "refuted"
