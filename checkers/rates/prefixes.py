"""Opening and closing the quantifiers of a rate."""

from collections.abc import Mapping

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import Proof, force
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.claims.core.terms import Term, implies, make, not_, substitute
from lemmacheck.claims.lowering.rates import Uniform


def opened(uniform: Uniform, values: Mapping[Term, Term]) -> tuple[dict[Term, Term], Theorem]:
    """The values with a choice for each shown constant, and that the rate implies its body there."""
    found, reasons = dict(values), []
    for variable, layer in reversed(uniform.layers):
        if (formula := substitute(layer, found)).op == "forall":
            reasons.append(rules.instance(formula, found.get(variable, variable)))
        else:
            found[variable] = make("choice", formula.args[0])
            reasons.append(rules.choice(formula))
    body = substitute(implies(uniform.hypothesis, uniform.claim), found)
    return found, rules.tautology(implies(uniform.formula, body), reasons)


def closed(context: Context, uniform: Uniform, values: Mapping[Term, Term], body: Proof, holds: bool) -> Theorem:
    """The rate or its negation, from that of its body at values for the variables that it says exist."""
    for variable, layer in uniform.layers:
        formula = substitute(layer if holds else not_(layer), values)
        if formula.op == "forall" and variable not in values:
            body = context.for_all(variable, formula.args[0](variable), body)
        elif formula.op == "exists":
            body = context.exhibit(formula, values[variable], body)
    return context.by(uniform.formula if holds else not_(uniform.formula), force(body))


def allowed_in(uniform: Uniform, constant: Term) -> frozenset[Term]:
    """The variables on which it may depend."""
    later = uniform.prefix[uniform.prefix.index(constant) :]
    return (uniform.hypothesis.free | uniform.claim.free).difference(later, (c.variable for c in uniform.shown))
