"""Small changes to a claim: mutants, of the kinds that make a true one false, and variants, which leave it true."""

from dataclasses import replace
from fractions import Fraction

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax.printing import show, show_claim
from lemmacheck.claims.syntax.reading import make_problem, parse_domain, parse_problem
from lemmacheck.claims.syntax.traversal import rewrite, walk

_SWAPS = [
    *[("<", "<=", "=", ">=", ">", "!="), ("+", "-", "*", "/"), ("and", "or", "implies", "iff")],
    *[("max", "min", "sup", "inf"), ("sum", "prod"), ("O", "o", "Omega", "Theta"), ("real", "int", "nat", "size")],
    *[("exp", "log", "sqrt", "abs", "relu", "sin", "cos", "tanh", "floor", "ceil"), ("frobenius", "opnorm", "trace")],
    *[("convex", "concave", "increasing", "decreasing", "strictly_increasing"), ("forall", "exists")],
    ("continuous", "uniformly_continuous", "differentiable", "bounded", "integrable", "measurable"),
]


_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
_NARROWER = {"real": ["[-2, 3]", "(0, inf)", "(-inf, 1]"], "size": ["2..inf"], "nat": ["size"], "int": ["nat"]}


def _other(word, random):
    return random.choice([other for group in _SWAPS if word in group for other in group if other != word] or [word])


def changed(node, names, random):
    match node:
        case syntax.Number(value):
            new = random.choice([value + 1, abs(value - 1), 2 * value, value / 2, value * Fraction(999, 1000)])
            whole, parts = (syntax.Number(Fraction(n), str(n)) for n in (new.numerator, new.denominator))
            return whole if new.denominator == 1 else syntax.Binary("/", whole, parts)
        case syntax.Comparison(_, (first, *rest)):
            return replace(node, relations=(_other(first, random), *rest))
        case syntax.Binary(operator, left, right):
            swapped = replace(node, left=right, right=left)
            return random.choice([replace(node, operator=_other(operator, random)), swapped, left, right])
        case syntax.Unary(_, operand):
            return operand
        case syntax.Quantifier(_, outer, syntax.Quantifier() as inner) if random.random() < 0.7:
            return replace(inner, body=replace(node, bindings=outer, body=inner.body))
        case syntax.Binder(guard=syntax.Expr()) if random.random() < 0.5:
            return replace(node, guard=None)
        case syntax.Quantifier(kind) | syntax.Binder(kind) | syntax.Limit(kind=kind):
            return replace(node, kind=_other(kind, random))
        case syntax.Name(name) if name in names:
            return syntax.Name(random.choice(names))
        case syntax.Name(name) | syntax.NamedDomain(name) | syntax.Property(name=name):
            return replace(node, name=_other(name, random))
        case syntax.Interval(_, _, low_closed, high_closed):
            ends = replace(node, low_closed=not low_closed), replace(node, high_closed=not high_closed)
            return random.choice([*ends, syntax.NamedDomain("real")])
    return node


def _captured(claim, names, random):
    """A bound name takes the name of another, and so captures it."""
    given = {b for clause in claim.clauses if isinstance(clause, syntax.Given) for b in clause.bindings}
    bound = [node.name for node in walk(claim) if isinstance(node, syntax.Binding) and node not in given]
    if not bound:
        return claim
    old, new = random.choice(bound), random.choice(names)

    def renamed(node):
        return replace(node, name=new) if isinstance(node, syntax.Name | syntax.Binding) and node.name == old else node

    return rewrite(claim, renamed)


def _once(claim, random):
    nodes = [node for clause in claim.clauses for node in walk(clause)]
    names = sorted({node.name for node in nodes if isinstance(node, syntax.Binding)})
    assumptions = [clause for clause in claim.clauses if isinstance(clause, syntax.Assume)]
    choice = random.random()
    if choice < 0.2 and assumptions:
        dropped = random.choice(assumptions)
        return replace(claim, clauses=tuple(clause for clause in claim.clauses if clause is not dropped))
    if choice > 0.9:
        return _captured(claim, names, random)
    target = random.choice(nodes)
    return rewrite(claim, lambda node: changed(node, names, random) if node is target else node)


def whole_text(problem):
    """With the steps of the proof, which the problem's own text leaves out."""
    return "\n".join([*map(show, problem.definitions.values()), show_claim(problem.claim)]) + "\n"


def _respelled(node, random):
    match node:
        case syntax.Comparison(operands, relations):
            return syntax.Comparison(operands[::-1], tuple(_MIRRORED[relation] for relation in relations[::-1]))
        case syntax.Binary("+" | "*", left, right, sign=""):
            return replace(node, left=right, right=left)
        case syntax.Binary("-", left, right):
            return syntax.Binary("+", syntax.Unary("-", right), left)
        case syntax.Binary("implies", left, right):
            return syntax.Binary("or", syntax.Unary("not", left), right)
        case syntax.Given((*others, syntax.Binding(name, syntax.NamedDomain(domain)))) if domain in _NARROWER:
            return syntax.Given((*others, syntax.Binding(name, parse_domain(random.choice(_NARROWER[domain])))))
    return node


def _varied(claim, random):
    """If no part can be respelled or narrowed, it gets one more `given`."""
    nodes = [node for clause in claim.clauses for node in walk(clause) if _respelled(node, random) is not node]
    if not nodes:
        idle = syntax.Given((syntax.Binding("idle", syntax.NamedDomain("real")),))
        return replace(claim, clauses=(idle, *claim.clauses))
    target = random.choice(nodes)
    return rewrite(claim, lambda node: _respelled(node, random) if node is target else node)


def mutant(problem, random, change=_once):
    """Raises InputError if the change makes the claim unreadable."""
    claim = other = syntax.Claim("claim", problem.claim.name, problem.claim.clauses)
    for _ in range(10):
        if (other := change(claim, random)) != claim:
            break
    return parse_problem(whole_text(make_problem(other, problem.definitions)), problem.claim.place.file)


def variant(problem, random):
    return mutant(problem, random, _varied)
