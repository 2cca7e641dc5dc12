"""The outlines by which lemmas of the library are proved."""

import pytest

from lemmacheck.checkers import outlines
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.kernel import library
from lemmacheck.claims.syntax.grammar import room_to_recurse


@pytest.mark.parametrize(
    ("name", "axiom"),
    [
        ("exponential_change_of_variable", "exp_of_log"),
        ("supremum_of_sequence", "completeness"),
        ("partial_sums_rise", "empty_sum"),
        ("integral_linear", "lebesgue_linear"),
        ("lebesgue_equal", "lebesgue_measurable"),
    ],
)
@room_to_recurse()
def test_an_outline_gives_a_flat_certificate(name, axiom):
    certificate, judgement = outlines.prove(name)
    assert (judgement.assurance, certificate["lemmas"]) == ("certified", [])
    assert axiom in judgement.axioms


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("exp_of_log: x = s", "exp_of_log: x = -s", "no proof of"),
        ("exp_of_log: x = s", "exp_of_log: z = s", "exp_of_log has no name z"),
        ("exp_of_log: x = s", "exp_of_log", "exp_of_log needs a value for x"),
        ("# take exp(r)", "# for u", "`for u` does not fit"),
        ("# for s", "# obtain u", "nothing says that u exists"),
        ("# for s", "# fix s", "no line of an outline starts with `fix`"),
    ],
)
@room_to_recurse()
def test_a_wrong_outline_says_where_it_is_stuck(monkeypatch, right, wrong, message):
    source = library.sources()["exponential_change_of_variable"]
    monkeypatch.setitem(library.sources(), source.name, source._replace(text=source.text.replace(right, wrong)))
    with pytest.raises(Stuck, match=message):
        outlines.prove(source.name)
