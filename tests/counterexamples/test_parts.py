import math
from pathlib import Path

import numpy as np
import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.numeric import numbers
from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.claims import papers
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem, read_file
from lemmacheck.counterexamples.numeric import discrete
from lemmacheck.counterexamples.numeric.objective import Landscape


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.0, "0"),
        (0.1 + 0.2, "3/10"),
        (-2 / 3, "-2/3"),
        (1.257, "1.257"),
        (1e-30, "1e-30"),
        (3e40, "3e40"),
        (101.0, "101"),
        (math.sqrt(0.75), "sqrt(3)/2"),
        (3 * math.pi / 4, "3*pi/4"),
        (-math.log(3), "-log(3)"),
        (2 ** (1 / 3), "2^(1/3)"),
        (0.7390851332151607, "0.7390851332151607"),
    ],
)
def test_a_float_is_written_as_the_number_that_it_stands_for(value, text):
    assert numbers.write(value) == text


def test_plain_numbers_cost_less():
    with quietly():
        costs = numbers.costs(np.array([0, 1, -1, 2, 1 / 2, 3 / 4, math.sqrt(2), 1.257, 0.7390851332151607]))
    assert (np.diff(costs) > 0).all()


def test_hypothesis_draws_and_shrinks_integers_beyond_floats(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    landscape = Landscape(lower(parse_problem("claim c\ngiven a, b in nat\nshow a + b <= 2^60")))
    with quietly():
        _, _, integers = discrete.drawn(landscape, landscape.space({}), Budget.of(60), seed=0)
    assert sorted(integers) == [0, 2**60 + 1]
    assert not list(tmp_path.iterdir())


def test_every_erratum_has_a_source_and_a_correction():
    document = read_file(Path(papers.__file__).with_name("errata.claims"))
    claims = [problem.claim for problem in document.problems]
    mistakes = [claim for claim in claims if not claim.repairs]
    assert not document.errors and mistakes
    assert all(claim.notes and claim.encoding == "reconstructed" for claim in mistakes)
    assert [claim.name for claim in mistakes] == [claim.repairs[0].name for claim in claims if claim.repairs]
