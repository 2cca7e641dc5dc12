"""The product's first job, on the library's encoding and with no witnesses given."""

from fractions import Fraction
from importlib.resources import files

import pytest

from lemmacheck.api.functions import findings_of

PAPERS = files("lemmacheck.claims.papers")


def finding(name, file="attention.claims"):
    findings = findings_of(str(PAPERS / file), select=name, timeout=90, cache=False, jobs=1)
    assert not findings.errors
    return next(claim for claim in findings.claims if claim.name == name)


@pytest.mark.parametrize("name", ["affine_gap", "repaired_bound_steps", "output_self"])
def test_it_is_proved_for_every_dimension(name):
    claim = finding(name)
    assert (claim.verdict, list(claim.gaps)) == ("proved", [])


def test_the_j0_step_fails_at_numbers_that_a_reader_can_check():
    outcome = finding("j0_distance").outcome
    z, v, w, delta = (Fraction(outcome.witness[name].strip("[]")) for name in ("z", "v", "w", "delta"))
    assert 0 <= (w * z - w**2 / 2) - (v * z - v**2 / 2) <= delta <= abs(v - w)
    assert max(x.denominator for x in (z, v, w, delta)) <= 4


def test_an_integrable_function_need_not_be_bounded():
    outcome = finding("integrable_is_bounded").outcome
    assert (outcome.verdict, outcome.witness) == ("refuted", {"f": "x => if x = 0 then 0 else abs(x)^(-1/2)"})


def test_the_logarithm_of_the_largest_stored_value_has_no_value():
    assert finding("log_e_stored").verdict == "ill-defined"


def test_the_sine_of_the_review_does_not_separate_its_points():
    assert finding("review_sine_separates", "attention_review.claims").verdict == "refuted"
