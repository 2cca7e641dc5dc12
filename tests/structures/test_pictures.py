from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.reports.appendix.structures import pictures
from lemmacheck.reports.outcome import Outcome


def drawn(clauses, **witness):
    return pictures(parse_problem("claim c\n" + clauses.replace(";", "\n")), Outcome("refuted", witness=witness))


def kinds(figure, kind):
    return [path for path in figure.drawing.paths if path.kind == kind]


def test_a_pair_of_graphs():
    (figure,) = drawn("given A, B in graphs(4); show isomorphic(A, B)", A="cycle(4)", B="complete(4)")
    assert (len(kinds(figure, "line")), len(kinds(figure, "area"))) == (4 + 6, 8)


def test_every_other_piece_of_a_line_is_shaded():
    (figure,) = drawn("show pieces(x => abs(abs(x) - 1), -2, 2) = 3")
    assert len(kinds(figure, "area")) == 2
    assert "The 4 affine pieces" in figure.caption[0]


def test_no_border_runs_through_a_piece():
    def crosses_the_middle(count):
        (figure,) = drawn(f"show {count}(x => relu(x[1]) - relu(-x[1]), [-1, -1], [1, 1]) = 3")
        middle = figure.drawing.width / 2
        return any(all(x == middle for x, _ in path.points) for path in kinds(figure, "line"))

    assert crosses_the_middle("activation_regions") and not crosses_the_middle("pieces")


def test_what_has_no_picture():
    assert not drawn("show pieces(x => max(x), 0, ones(3)) = 1")
    assert not drawn("show pieces(x => 1, 0, 1) = 2")
    assert not drawn("show forall k in 1..2: pieces(x => abs(x - k), 0, 3) = 1")
