"""Short ways to ask the product about a term or a claim."""

from lemmacheck.checkers.kernel.evaluation import decide, evaluate
from lemmacheck.claims.core.terms import num
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.lowering.values import Array
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.workers.decision import decide as outcomes
from lemmacheck.workers.jobs import Job


def statement(clauses, definitions=""):
    return lower(parse_problem(f"{definitions}\nclaim c\n" + clauses.replace(";", "\n")))


def truth(proposition, definitions=""):
    """True, False, "undefined", or None if evaluation does not settle it."""
    stage = statement(f"show {proposition}", definitions).stages[-1]
    defined = decide(stage.defined)
    return decide(stage.formula) if defined else "undefined" if defined is False else None


def listed(value, convert=lambda term: evaluate(term).data):
    if not isinstance(value, Array):
        return convert(value)
    places = map(num, range(1, int(value.shape[0].data) + 1))
    return [listed(value.row(i) if len(value.shape) > 1 else value.entry(i), convert) for i in places]


def value(expression, definitions="", **options):
    """Numbers in nested lists."""
    return listed(statement(f"let v = {expression}; show true", definitions).stages[-1].scope["v"], **options)


def outcome(clauses, definitions=""):
    problem = parse_problem(f"{definitions}\nclaim c\n" + clauses.replace(";", "\n"))
    return list(outcomes(Job(problem, seconds=60)))[-1]
