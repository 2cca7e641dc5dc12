"""Counterexamples to rates: families of inputs, found by their slopes on a log-log scale."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.certifying import certify
from lemmacheck.checkers.engine.shapes import replaced
from lemmacheck.checkers.kernel import Rejected, rules
from lemmacheck.checkers.polynomial.lifting import lift
from lemmacheck.checkers.proving import prove
from lemmacheck.checkers.rates.outgrowing import Family, Growth, outgrown
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import FALSE, var
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.rates import Constant
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.lowering.values import Mismatch
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.claims.syntax.traversal import free_names, rewrite
from lemmacheck.counterexamples.numeric.families import STARTS, growths, is_permitted, likely_families, terms_of
from lemmacheck.counterexamples.witness.confirming import Counterexample
from lemmacheck.counterexamples.witness.evaluations import Evaluation, Reading

if TYPE_CHECKING:
    from lemmacheck.counterexamples.search import Search

#: By effort, how many of the likely families are put to the provers.
_TRIES: Final = (2, 4, 8)


def attempts(search: "Search", statement: Statement, budget: Budget) -> Iterator[Counterexample | None]:
    claim = search.problem.claim
    for position, uniform in () if statement.unsupported else statement.rates.items():
        for constant in uniform.shown:
            name = (
                claim.family.name
                if claim.family
                else next(n for n in ("m", "k", "j", "m'") if n not in statement.stages[-1].scope)
            )
            stated = {let.name: let.value for let in claim.witness}
            families = likely_families(statement, uniform, constant, name, stated) if stated else []
            families += likely_families(statement, uniform, constant, name, {})
            for values in families[: _TRIES[budget.effort]]:
                with suppress(InputError, Mismatch, Rejected):
                    yield _confirmed(search.problem, position, constant, name, values, budget)


def _confirmed(
    problem: syntax.Problem,
    position: int,
    constant: Constant,
    name: str,
    values: Mapping[str, syntax.Expr],
    budget: Budget,
) -> Counterexample | None:
    """The certificate has the family's first member for a witness, and its proof runs along the whole family."""
    generic, index = lower(problem), var(name, INT)
    terms = terms_of(generic, values, {name: index})
    if not (start := next((k for k in STARTS if is_permitted(generic.rates[position], terms, index, k)), None)):
        return None
    first: dict[syntax.Node, syntax.Node] = {syntax.Name(name): parse_expression(str(start))}
    member = {given: rewrite(value, lambda node: first.get(node, node)) for given, value in values.items()}
    statement = lower(problem, member)
    uniform, family = statement.rates[position], Family(index, start, terms, constant.variable)
    if not (found := outgrown(uniform, family, growths(generic.rates[position], family), budget.share(0.7))):
        return None
    (failure, growth), goal = found, statement.refuted()
    if not (rest := prove(replaced(goal, {uniform.formula: FALSE}), budget)):
        return None
    witness = {given: show(value) for given, value in member.items()}
    theorem = lift(rules.tautology(goal, [failure, rest]), Budget.of(1.0, 1))
    moving = [given for given, value in values.items() if name in free_names(value)]
    clause = statement.stages[position].node
    assert isinstance(clause, syntax.Show)
    evaluation = Evaluation(
        "show",
        clause.proposition,
        False,
        at=tuple(Reading(syntax.Name(given), show(values[given])) for given in moving),
        because=(_true_order(constant.rate, name, growth),) if moving else (),
        remark=f"no constant serves every integer {name} from {start} on" if moving else "no constant serves here",
    )
    shown = {given: text for given, text in witness.items() if given not in moving}
    return Counterexample("refuted", shown, certify(problem, "refuted", theorem, witness=witness), (evaluation,))


def _true_order(rate: syntax.Rate, name: str, growth: Growth) -> syntax.Expr:
    powers = ((name, growth.power), (f"log({name})", growth.logarithms))
    factor = parse_expression(" * ".join(base if p == 1 else f"{base}^({p})" for base, p in powers if p))
    if rate.relation == "≲":
        return replace(rate, relation="≳", right=syntax.Binary("*", factor, rate.right), depends=())
    return replace(rate, relation="≲", right=syntax.Binary("/", rate.right, factor), depends=())
