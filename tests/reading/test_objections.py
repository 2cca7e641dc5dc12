"""The clauses by which a referee steers the appendix. They add no keyword."""

import pytest

from lemmacheck.claims.syntax.printing import show_claim
from lemmacheck.claims.syntax.reading import read_text

OTHERS = "lemma only\nlemma major\n"


def read(clauses):
    return read_text(f"{OTHERS}lemma a\n{clauses}\n", "a.claims")


@pytest.mark.parametrize(
    ("clauses", "fields"),
    [
        ('note major "It fails."', {"weight": "major", "wording": "It fails.", "notes": ()}),
        ('note Minor\nnote "A remark."', {"weight": "minor", "wording": "", "notes": ("A remark.",)}),
        ('note objection "It fails."', {"weight": "objection"}),
        ("uses only major, only", {"uses_only": True}),
        ("uses only", {"uses_only": False}),
        ("uses only, major", {"uses_only": False}),
        ("note with major", {"weight": None}),
    ],
)
def test_they_are_read_and_printed_back(clauses, fields):
    document = read(clauses)
    claim = document.problems[-1].claim
    assert not document.errors
    assert {name: getattr(claim, name) for name in fields} == fields
    assert read_text(OTHERS + show_claim(claim), "b.claims").problems[-1].claim == claim


@pytest.mark.parametrize(
    ("clauses", "words"),
    [
        ('note grave "x"', "expected a string"),
        ("note major\nnote minor", "already has a `note major`"),
        ("note with mayor", "there is no claim `mayor`"),
        ("note with", "expected a name"),
    ],
)
def test_slips(clauses, words):
    (error,) = read(clauses).errors
    assert words in error.message
