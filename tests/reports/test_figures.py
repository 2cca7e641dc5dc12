from itertools import combinations

import pytest
from handmade import findings, refuted

from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.reports.appendix import charts, composing, plots
from lemmacheck.reports.appendix.document import Bullets, Figure
from lemmacheck.reports.appendix.graph import dependencies


@pytest.fixture
def charted(monkeypatch):
    """The charts for a claim at a witness."""

    def run(clauses, **witness):
        drawn = []
        monkeypatch.setattr(plots, "draw", lambda chart: drawn.append((chart, charts.draw(chart))) or drawn[-1][1])
        figures = plots.plots(parse_problem(f"claim c\n{clauses}"), refuted(**witness))
        for figure in figures:
            for x, y in (point for path in figure.drawing.paths for point in path.points):
                assert 0 <= x <= figure.drawing.width
                assert 0 <= y <= figure.drawing.height
        return [next(chart for chart, drawing in drawn if drawing is figure.drawing) for figure in figures]

    return run


def test_the_shade_is_where_the_assumptions_hold_and_the_conclusion_fails(charted):
    (chart,) = charted("given x in [0, inf)\nassume x < 0.9\nshow x^2 >= x", x="1/2")
    assert chart.xs[0] == 0
    assert chart.xs[chart.marked] == 0.5
    assert chart.curves[0] == pytest.approx([x * x for x in chart.xs])
    assert chart.shaded == [0 < x < 0.9 for x in chart.xs]


def test_an_entry_of_a_vector_varies_and_its_size_does_not(charted):
    (chart,) = charted("given n in size\ngiven v in real^n\nshow 0 <= norm(v) <= sum(v)", n="2", v="[1, -1]")
    assert chart.variable in ("v[1]", "v[2]")
    assert [curve[chart.marked] for curve in chart.curves] == pytest.approx([2**0.5, 0])


def test_an_integer_moves_in_whole_steps(charted):
    (chart,) = charted("given n in nat\nshow 2^n >= n^2 + n", n="3")
    assert chart.xs[:3] == [0, 1, 2]
    assert [x for x, shaded in zip(chart.xs, chart.shaded, strict=True) if shaded] == [2, 3, 4]


def test_a_singular_function_is_drawn_on_its_domain(charted):
    (chart,) = charted("given f in [-1, 1] -> real\nshow f is bounded", f="x => if x = 0 then 0 else abs(x)^(-1/2)")
    assert -1 < chart.xs[0] < chart.xs[-1] < 1
    assert chart.curves[0] == pytest.approx([abs(x) ** -0.5 for x in chart.xs])


@pytest.mark.parametrize(
    ("clauses", "witness"),
    [
        ("given f in [0, 1] -> real\nshow f(0) > 1", {"f": "x => 1"}),
        ("given x in real\nshow x < x - 1e-30", {"x": "1"}),
        ("given x in real\nshow exp(exp(x)) < 1", {"x": "1000"}),
        ("given x in real\nshow x < 1", {"x": "10^400"}),
        ("given v in real^2\nshow v > 0", {"v": "[0, 1]"}),
        ("given x in {1, 2}\nshow x < 1", {"x": "1"}),
        ("given x in real\nshow x < 1", {"x": "not a term ("}),
    ],
)
def test_no_plot_where_floats_would_show_nothing(charted, clauses, witness):
    assert charted(clauses, **witness) == []


def graph(text):
    (triage,) = composing.triages(findings(text))
    return dependencies(triage)


def test_the_graph_is_coloured_by_verdict_and_its_boxes_are_apart():
    (figure,) = graph("""
        step a\nshow 1 > 0\nexpect proved
        step b\nshow 1 < 0\nexpect refuted
        lemma c\nuses a
        theorem d\nuses a, b, c
    """)
    boxes = [path for path in figure.drawing.paths if path.kind == "box"]
    names = [label.text for label in figure.drawing.labels if not label.italic]
    tones = {name: box.tone for name, box in zip(names, boxes, strict=True)}
    assert tones == {"a": "good", "b": "bad", "c": "neutral", "d": "doubt"}
    lefts = {name: box.points[0][0] for name, box in zip(names, boxes, strict=True)}
    assert lefts["a"] < lefts["b"] == lefts["c"] < lefts["d"]
    for one, other in combinations(boxes, 2):
        (left, top), _, (right, bottom), _ = one.points
        assert not any(left <= x <= right and top <= y <= bottom for x, y in other.points)


def test_a_large_graph_is_cut_down_to_the_objections_or_only_listed():
    wide = "".join(f"step s{k}\nshow 1 > 0\n" for k in range(30)) + "theorem t\nuses "
    wide += ", ".join(f"s{k}" for k in range(30))
    figure, words = graph(wide + ", bad\nstep bad\nshow 1 < 0\nexpect refuted")
    assert isinstance(figure, Figure)
    assert {label.text for label in figure.drawing.labels if not label.italic} == {"bad", "t"}
    assert isinstance(words, Bullets)
    assert [type(block) for block in graph(wide)] == [Bullets]
