"""What the kernel says of random terms, against the reference evaluator. Each check returns how often it bit."""

from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
import z3
from reference import SORTS, Generator, Tree, Unclear, build, close, floating, mp, seeds, sign, value

from lemmacheck.checkers.certifying import recorded
from lemmacheck.checkers.kernel import Rejected, records, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.propositional import contradictory
from lemmacheck.checkers.kernel.smt import Abstraction
from lemmacheck.claims.core.calculus import Direction, derivative
from lemmacheck.claims.core.signature import BOOL, INT, fits
from lemmacheck.claims.core.signs import signs
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    and_,
    eq,
    floor,
    function,
    ite,
    le,
    lt,
    not_,
    num,
    or_,
    substitute,
    subterms,
    var,
)

X = var("x")
STEP = Fraction(1, 10**12)


def agree(a, b):
    return a == b if isinstance(a, bool) else close(a, b)


def anything(generator):
    kind = generator.pick([generator.number, generator.number, generator.integer, generator.formula])
    return kind(generator.pick([2, 3, 3]) if kind != generator.formula else 2)


def at_points(generator, check, count=4):
    total = 0
    for _ in range(count):
        with suppress(Unclear):
            total += check(generator.point()) is not False
    return total


def closed(term, point):
    entries = [num(point["a"](k)) for k in range(5)]

    def entry(k):
        residue, chosen = k - 5 * floor(k / 5), entries[4]
        for position in range(4):
            chosen = ite(eq(residue, position), entries[position], chosen)
        return chosen

    values = {name: function([INT], entry) if name == "a" else num(x) for name, x in point.items()}
    return substitute(term, {var(name, SORTS[name]): x for name, x in values.items()})


def constructors_keep_the_value_and_the_sort(generator):
    term = build(tree := anything(generator))

    def check(point):
        assert agree(expected := value(tree, point), value(term, point)), point
        assert term.sort != INT or expected == int(expected), point

    return at_points(generator, check)


def the_normal_form_keeps_the_value(generator):
    term = build(tree := anything(generator))
    try:
        result = normal(term)
    except Rejected:
        return 0
    assert fits(result.sort, term.sort)
    assert result.free <= term.free
    assert not result.loose

    def check(point):
        assert agree(value(tree, point), value(result, point)), point

    return at_points(generator, check)


def nested_sums_keep_their_value(generator):
    def nest(depth):
        if not depth:
            return Tree("apply", (Tree("var", (), "a"), generator.integer(1)))
        body = Tree(generator.pick(["mul", "mul", "add"]), (nest(depth - 1), nest(generator.pick([0, depth - 1]))))
        return Tree("sum", (generator.integer(0), generator.integer(0), Tree("lam", (body,), generator.pick("ijm"))))

    result = normal(build(tree := nest(generator.pick([2, 2, 3]))))

    def check(point):
        assert value(tree, point) == value(result, point), point

    return at_points(generator, check)


def signs_hold_the_sign(generator):
    term = build(tree := generator.number(generator.pick([1, 2, 3])))

    def check(point):
        assert sign(value(tree, point)) in signs(term), point

    return len(signs(term)) < 3 and at_points(generator, check)


def substitution_captures_nothing(generator):
    tree = anything(generator)
    replacements = {"x": generator.number(1), "i": generator.integer(1), "m": generator.integer(1)}
    replacements["a"] = Tree("lam", (generator.number(1),), "j")
    result = substitute(build(tree), {var(name, SORTS[name]): build(new) for name, new in replacements.items()})

    def check(point):
        moved = point | {name: value(new, point) for name, new in replacements.items()}
        assert agree(value(tree, moved), value(result, point)), point

    return at_points(generator, check)


def evaluation_decides_rightly(generator):
    term = build(tree := generator.formula(2))

    def check(point):
        expected, decided = value(tree, point), decide(closed(term, point))
        assert decided in (None, expected), point
        assert decide(term) in (None, expected), point
        return decided is not None

    return at_points(generator, check, 2)


def evaluation_brackets_every_number(generator):
    term = build(tree := generator.number(3))

    def check(point):
        nearby = Fraction(int(mp.nint(floating(value(tree, point)) * 10**20)), 10**20)
        below, number, above = num(nearby - STEP), closed(term, point), num(nearby + STEP)
        inside = decide(and_(lt(below, number), lt(number, above)))
        assert inside is not False, point
        return inside is True

    return at_points(generator, check, 2)


def derivatives_are_right_where_smooth(generator):
    term = build(tree := generator.number(generator.pick([2, 3])))
    slope, smooth = derivative(term, X)

    def check(point):
        if not value(smooth, point):
            return False
        here, claimed = floating(value(tree, point)), value(slope, point)
        for step in (STEP**2, -(STEP**2)):
            quotient = (floating(value(tree, point | {"x": point["x"] + step})) - here) / floating(step)
            assert close(claimed, quotient, 1e-7), point
        return True

    return X in term.free and at_points(generator, check)


def nearby_holds_on_both_sides(generator):
    formula = build(tree := generator.formula(2))
    condition = Direction({X: ONE}).nearby(formula)

    def check(point):
        if not value(condition, point):
            return False
        assert all(value(tree, point | {"x": point["x"] + step}) for step in (-(STEP**2), 0, STEP**2)), point
        return True

    return X in formula.free and at_points(generator, check)


def the_abstraction_admits_every_model(generator):
    """Each variable is pinned near its atom's value, so z3 has little to search, and a false side fact would show."""
    trees = [generator.formula(generator.pick([1, 2])) for _ in range(3)]

    def check(point):
        formulas = [build(tree) if value(tree, point) else not_(build(tree)) for tree in trees]
        pins = [eq(var(name, SORTS[name]), point[name]) for name in "xymnij"]
        try:
            abstraction = Abstraction([*formulas, *pins])
        except Rejected:
            return False
        solver = z3.SimpleSolver()
        solver.set(rlimit=30_000, timeout=2000)
        solver.from_string(abstraction.problem)
        for name, atom in abstraction.variables.items():
            centre = int(mp.floor(floating(value(atom, point)) * 1000))
            solver.add(z3.Real(name) * 1000 >= centre - 1, z3.Real(name) * 1000 <= centre + 2)
        status = solver.check()
        assert status != z3.unsat, point
        return status == z3.sat

    return at_points(generator, check, 1)


def the_tableau_agrees_with_truth_tables(generator):
    letters = [var(name, BOOL) for name in "pqrs"]

    def formula(depth):
        if not depth:
            return generator.pick([*letters, *map(not_, letters), generator.pick([TRUE, FALSE])])
        return generator.pick([and_, or_, or_])(*(formula(generator.random.randrange(depth)) for _ in range(3)))

    formulas = [formula(3) for _ in range(4)]
    rows = (dict(zip("pqrs", row, strict=True)) for row in product([False, True], repeat=4))
    assert contradictory(formulas) == (not any(all(value(part, row) for part in formulas) for row in rows))
    return 1


def terms_survive_being_written_down(generator):
    formula = le(ZERO, build(generator.number(3)) + ite(build(generator.formula(2)), 1, 0))
    *_, theorem = records.read(recorded(rules.premise(formula)))
    assert theorem.formula is formula
    return any(part.op == "lam" for part in subterms(formula))


PROPERTIES = {
    constructors_keep_the_value_and_the_sort: 300,
    the_normal_form_keeps_the_value: 500,
    nested_sums_keep_their_value: 40,
    signs_hold_the_sign: 800,
    substitution_captures_nothing: 200,
    evaluation_decides_rightly: 150,
    evaluation_brackets_every_number: 150,
    derivatives_are_right_where_smooth: 400,
    nearby_holds_on_both_sides: 300,
    the_abstraction_admits_every_model: 60,
    the_tableau_agrees_with_truth_tables: 200,
    terms_survive_being_written_down: 60,
}


@pytest.mark.parametrize("check", PROPERTIES, ids=lambda check: check.__name__)
def test_property(check):
    bites = 0
    for seed in (cases := seeds(PROPERTIES[check])):
        try:
            bites += check(Generator(seed))
        except Exception as failure:
            failure.add_note(f"at seed {seed}")
            raise
    assert bites >= len(cases) // 5
