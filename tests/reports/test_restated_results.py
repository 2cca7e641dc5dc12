"""A result whose proof is broken, and a correction of it that we prove."""

from handmade import findings

from lemmacheck.reports.appendix import render

PAPER = """
theorem main "The bound"
  at "Theorem 1"
  uses slip

step slip
  given x in real
  show x^2 > 0
  expect refuted

theorem main_holds "The bound, with ties allowed"
  given x in real
  show x^2 >= 0
  repairs main
  expect {}
"""


def test_the_appendix_says_that_it_holds_as_restated():
    text = render(findings(PAPER.format("proved")), ".md").decode()
    assert "Theorem 1 holds as we restate it" in text
    assert "The bound, with ties allowed" in text
    assert "not established" not in text


def test_a_correction_that_is_open_changes_nothing():
    text = render(findings(PAPER.format("open")), ".md").decode()
    assert "Theorem 1 is not established" in text
    assert "restate" not in text
