"""The attack finds no fault in an axiom, and finds every slip that slips.txt plants in it."""

import pytest

from axioms.attack import ROWS, SLIPS, attack, planted
from lemmacheck.checkers.kernel import library

AXIOMS = list(filter(library.is_axiom, library.problems()))


def test_every_axiom_has_a_slip_and_every_row_names_an_axiom():
    assert {slip.axiom for slip in SLIPS} == {row.axiom for row in ROWS} == set(AXIOMS)


@pytest.mark.parametrize("name", AXIOMS)
def test_the_axiom_stands_at_inputs_that_meet_its_assumptions(name):
    finding = attack(library.problems()[name])
    assert not finding.fault
    assert finding.assumptions_met
    assert not finding.unreached


@pytest.mark.parametrize("slip", SLIPS, ids=lambda slip: f"{slip.axiom}-{slip.kind}")
def test_the_slip_is_caught(slip):
    assert attack(planted(slip)).fault
