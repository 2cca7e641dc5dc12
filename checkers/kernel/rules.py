"""The rules of inference. Each returns a formula that holds for all values of its variables, or raises Rejected."""

from collections.abc import Sequence

from lemmacheck.checkers.kernel import library
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import multiply, normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.checkers.kernel.propositional import contradictory
from lemmacheck.checkers.kernel.theorem import Rejected, Theorem, need, rule
from lemmacheck.claims.core.binders import unfold_recursion
from lemmacheck.claims.core.constants import DEFINED, meaning
from lemmacheck.claims.core.signature import BOOL, Arrow
from lemmacheck.claims.core.signs import NONNEGATIVE, POSITIVE, signs
from lemmacheck.claims.core.terms import (
    Term,
    and_,
    disjuncts,
    eq,
    forall,
    fresh,
    iff,
    implies,
    le,
    lt,
    make,
    not_,
    or_,
    substitute,
)

# Logic


@rule
def tautology(goal: Term, premises: Sequence[Theorem]) -> Term:
    """The goal, if it follows from the premises by `and`, `or` and `not` alone, up to normal form."""
    formulas = [not_(goal), *(premise.formula for premise in premises)]
    need(contradictory(formulas) or contradictory(map(normal, formulas)), "tautology: the goal does not follow")
    return goal


@rule
def substitution(theorem: Theorem, variables: Sequence[Term], values: Sequence[Term]) -> Term:
    return substitute(theorem.formula, dict(zip(variables, values, strict=True)))


@rule
def instance(universal: Term, value: Term) -> Term:
    """(forall x: P(x)) implies P(value)."""
    need(universal.op == "forall", "instance: not a universal formula")
    return implies(universal, universal.args[0](value))


@rule
def choice(existential: Term) -> Term:
    """(exists x: P(x)) implies P(choice of P)."""
    need(existential.op == "exists", "choice: not an existential formula")
    return implies(existential, existential.args[0](make("choice", existential.args[0])))


@rule
def generalisation(theorem: Theorem, universal: Term, variable: Term) -> Term:
    """From `A or P(x)`, where x stands in neither A nor P itself: `A or forall x: P(x)`."""
    need(universal.op == "forall" and variable.op == "var", "generalisation: no quantifier, or no variable")
    need(variable.sort == universal.args[0].data, "generalisation: the variable has another sort")
    cases = set(disjuncts(universal.args[0](variable)))
    conclusion = or_(*(part for part in disjuncts(theorem.formula) if part not in cases), universal)
    need(variable not in conclusion.free, "generalisation: something is assumed of the variable")
    return conclusion


def equal(left: Term, right: Term) -> Term:
    """Equality at any sort."""
    if isinstance(left.sort, Arrow):
        point = fresh(left.sort.source)
        return forall([point], equal(left(point), right(point)))
    return iff(left, right) if left.sort == BOOL else eq(left, right)


@rule
def congruence(context: Term, left: Term, right: Term) -> Term:
    """left = right implies context(left) = context(right)."""
    need(context.op == "lam", "congruence: the context is not a function")
    results = context(left), context(right)
    return implies(equal(left, right), equal(*results))


@rule
def unfolding(term: Term) -> Term:
    """What an absolute value, a choice between two numbers, a defined operator or a recursive call is."""
    match term.op, term.args:
        case "abs", (x,):
            return and_(implies(le(0, x), eq(term, x)), implies(lt(x, 0), eq(term, -x)))
        case "ite", (condition, then, otherwise):
            return and_(implies(condition, eq(term, then)), or_(condition, eq(term, otherwise)))
    return equal(term, meaning(term) if term.op in DEFINED else unfold_recursion(term))


# Arithmetic


@rule
def sign(term: Term) -> Term:
    """That the term is positive, or not negative, where its shape shows it."""
    need(signs(term) <= NONNEGATIVE, "sign: the term is not evidently non-negative")
    return lt(0, term) if signs(term) == POSITIVE else le(0, term)


def margin(literal: Term) -> Polynomial:
    """What a comparison says is zero (`eq`), not negative (`le`) or positive (`lt`, and `not` of `eq`)."""
    if literal.op == "not" and literal.args[0].op == "eq":
        return multiply(*[margin(literal.args[0])] * 2)
    need(literal.op in ("eq", "le", "lt"), "combination: not a comparison")
    return polynomial(literal.args[1]) - polynomial(literal.args[0])


@rule
def combination(literals: Sequence[Term], products: Sequence[tuple[Term, Sequence[int]]]) -> Term:
    """That the comparisons do not all hold: if they did, a sum that expands to zero would be positive.

    Each summand is a multiplier times the margins of some of the comparisons, given by position. The multiplier must be
    evidently non-negative, such as a square, unless one of these is an equation.
    """
    margins, summands, strict = [margin(literal) for literal in literals], [], False
    for multiplier, positions in products:
        relations = {literals[position].op for position in positions}
        if "eq" not in relations:
            need(signs(multiplier) <= NONNEGATIVE, "combination: a multiplier may be negative")
            strict |= signs(multiplier) == POSITIVE and "le" not in relations
        summands.append(multiply(polynomial(multiplier), *(margins[position] for position in positions)))
    need(strict, "combination: no summand is strictly positive")
    need(not Polynomial.total(summands), "combination: the sum does not expand to zero")
    return not_(and_(*literals))


@rule
def evaluation(formula: Term) -> Term:
    """A formula that evaluates to true."""
    if decide(formula) is not True:
        raise Rejected("evaluation: the formula does not evaluate to true")
    return formula


# Debts. These rules check nothing themselves: `replay` settles each, and records it in its judgement.


@rule
def solver(goal: Term, premises: Sequence[Theorem]) -> Term:
    """The goal, if z3 finds that as a problem about polynomials it follows from the premises."""
    return goal


@rule
def fact(name: str) -> Term:
    """An axiom or a lemma of the library."""
    return library.statement(name).as_lemma


@rule
def premise(formula: Term) -> Term:
    """The statement of one of the certificate's own lemmas."""
    return formula
