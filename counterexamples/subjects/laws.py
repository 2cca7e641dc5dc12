"""Counterexamples in probability: laws with a few atoms and then with heavy tails, at small literal sizes.

At such sizes the draws can be listed, so that floats take exact sums and quadratures instead of samples.
"""

import re
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from typing import TYPE_CHECKING, Final

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.numeric.guesses import nested_quantifiers
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, conjuncts, subterms
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.named_laws import Laws
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_domain, parse_expression
from lemmacheck.counterexamples.numeric.objective import is_table
from lemmacheck.counterexamples.numeric.templates import Template, elementary, small_integers
from lemmacheck.counterexamples.witness.confirming import Counterexample

if TYPE_CHECKING:
    from lemmacheck.counterexamples.search import Search

#: Choices for some of the names, with a rank: the lower, the sooner they are tried.
_Ranked = tuple[float, dict[str, Template]]

_NOTIONS: Final = ("expected", "finite_mean", "almost_surely")
#: By effort: how many families get a glance, and how many of those a longer search.
_GLANCED: Final = (7, 36, 100)
_SEARCHED: Final = (0, 3, 8)
_PROOF_SECONDS: Final = 2.5
_SIZES: Final = 35
#: By rank: how many atoms a law has, and whether their probabilities may differ.
_ATOMS: Final = {0: (2, False), 1.5: (2, True), 2.2: (3, False), 3.5: (3, True), 4.5: (4, False)}
#: Laws of numbers with mean 0, of which the first three have variance 1. Such equations are hard to meet by chance.
_CENTRED: Final = {
    -0.1: "rademacher",
    1.4: "discrete([-1/3, 3], [9/10, 1/10])",
    2.6: "discrete([-2, 0, 2], [1/8, 3/4, 1/8])",
    2.1: "discrete([-1/9, 1], [9/10, 1/10])",
}
#: By rank, as functions of a uniform draw: with no mean, an infinite one, or only the first few moments. The exponents
#: are dyadic, so that intervals hold them exactly.
_HEAVY: Final = {
    1.6: "1/{u} - 1/(1 - {u})",
    2.4: "1/{u}",
    2.5: "{a} * (1/sqrt({u}) - 1/sqrt(1 - {u}))",
    2.9: "{a} * ({u}^(-3/8) - (1 - {u})^(-3/8))",
    3.6: "{a}/sqrt({u})",
    3.9: "{a} * ({u}^(-1/4) - (1 - {u})^(-1/4))",
}
_UNIFORM: Final = {3.7: "{u}"}
#: What it adds to the rank if the laws of a sequence differ.
_UNEQUAL: Final = 1.3
_FUNCTIONS: Final = {
    0: "{x}",
    0.9: "a*{x} + b",
    1.2: "a*{x}^2 + b",
    1.8: "a*abs({x} - b)",
    2.6: "if {x} > b then a else 0",
}


def attempts(search: "Search", statement: Statement, budget: Budget) -> Iterator[Counterexample | None]:
    if not _is_random(statement.proved()):
        return
    families = [templates for _, templates in _families(statement)[: _GLANCED[budget.effort]]]
    # A family that has had its glance waits for those that have not.
    seen = _GLANCED[budget.effort - 1] if budget.effort else 0
    # Expectations take the provers longer than a witness usually gets. Floats seldom mislead, unless something is
    # assumed of infinitely many expectations.
    assumed = conjuncts(statement.hypothesis)
    is_trusted = budget.effort or not any(nested_quantifiers(part) and _is_random(part) for part in assumed)
    patience = min(_PROOF_SECONDS, 3 * budget.seconds_left)
    yield search.insist(patience) if is_trusted else None
    # Where floats guess at a quantifier, only a higher effort leaves a hit the time to be made simple.
    effort, share = (1, 0.03) if nested_quantifiers(statement.conclusion) else (0, 1)
    for templates in chain(families[seen:], families[:seen]):
        with suppress(OutOfTime):
            yield search.among(templates, budget.at(effort), share)
        yield search.insist(patience) if is_trusted else None
        budget.check()
    for templates in families[: _SEARCHED[budget.effort]]:
        with suppress(OutOfTime):
            yield search.among(templates, budget.share(0.4, 1), 0.2)


def _is_random(formula: Term) -> bool:
    return any(part.op in _NOTIONS for part in subterms(formula))


def _families(statement: Statement) -> list[_Ranked]:
    sizes = list(small_integers(statement, _SIZES)) or [{}]
    totals = [sum(int(template.text) for template in chosen.values()) for chosen in sizes]
    families: list[_Ranked] = [(total - totals[0], chosen) for total, chosen in zip(totals, sizes, strict=True)]
    taken = statement.stages[-1].scope.keys() | statement.givens.keys()
    for binding in (stage.node for stage in statement.stages if isinstance(stage.node, syntax.Binding)):
        domain = statement.givens[binding.name].domain
        if options := list(_laws(domain, binding.domain, taken)) or list(_functions(domain)):
            joined = [(rank + own, {**chosen, binding.name: t}) for rank, chosen in families for own, t in options]
            families = sorted(joined, key=lambda family: family[0])[: _GLANCED[-1]]
    return families


def _unused(wish: str, taken: Set[str]) -> str:
    return next(name for primes in count() if (name := wish + "'" * primes) not in taken)


def _laws(domain: sets.Set, written: syntax.Node, taken: Set[str]) -> Iterator[tuple[float, Template]]:
    """For a domain of laws, or of functions whose values are laws."""
    hull = sets.unrestricted(domain)
    if isinstance(written, syntax.Subset):
        written = written.binding.domain
    if isinstance(hull, sets.Functions):
        index, target = _unused("i", taken), written.target if isinstance(written, syntax.Arrow) else written
        for rank, first in _laws(hull.target, target, taken | {index}):
            yield rank, Template(f"{index} => {first.text}", first.parameters)
            if isinstance(sets.unrestricted(hull.source), sets.Range) and first.parameters:
                second = dict(_laws(hull.target, target, taken | {index, *first.parameters}))[rank]
                text = f"{index} => if {index} = 1 then {first.text} else {second.text}"
                yield rank + _UNEQUAL, Template(text, {**first.parameters, **second.parameters})
    elif isinstance(hull, Laws):
        base = sets.unrestricted(hull.base)
        shape = [str(size.data) for size in (base.shape if isinstance(base, sets.Arrays) else ())]
        yield from _with_atoms(_support(written, shape), taken)
        for rank, text in () if shape else _CENTRED.items():
            yield rank, Template(text)
        entries = sets.unrestricted(base.entries) if isinstance(base, sets.Arrays) else base
        u, a = _unused("u", taken), _unused("a", taken)
        if isinstance(entries, sets.Interval) and entries.sort != INT:
            for rank, body in (_UNIFORM if entries.high else _HEAVY | _UNIFORM).items():
                value = f"({body}) * ones({', '.join(shape)})" if shape else body
                text = "uniform(0, 1)" if value == "{u}" else f"law({value} for {{u}} ~ uniform(0, 1))"
                yield rank, Template(text.format(u=u, a=a), {a: "(0, inf)"} if "{a}" in text else {})


def _support(written: syntax.Node, shape: list[str]) -> syntax.Domain:
    """As it is written in `laws(D)`, or else the whole space."""
    match written:
        case syntax.Members(syntax.Call(syntax.Name("laws"), (values,))):
            return parse_domain(show(values))
    return parse_domain(f"real^({', '.join(shape)})" if shape else "real")


def _with_atoms(support: syntax.Domain, taken: Set[str]) -> Iterator[tuple[float, Template]]:
    """Vectors from a box are the rows of one matrix, which is then drawn in patterns such as the identity."""
    for rank, (atoms, is_weighted) in _ATOMS.items():
        p, *listed = (_unused(wish, taken) for wish in "pabcd"[: atoms + 1])
        values, parameters = f"[{', '.join(listed)}]", dict.fromkeys(listed, show(support))
        if isinstance(support, syntax.Power) and len(support.shape) == 1:
            rows = replace(support, shape=(parse_expression(str(atoms)), *support.shape))
            values, parameters = listed[0], {listed[0]: show(rows)}
        weights = p if is_weighted else f"[{', '.join([f'1/{atoms}'] * atoms)}]"
        parameters |= {p: f"simplex({atoms})"} if is_weighted else {}
        yield rank, Template(f"discrete({values}, {weights})", parameters)


def _functions(domain: sets.Set) -> Iterator[tuple[float, Template]]:
    """For a function of a draw that no table can hold."""
    if isinstance(sets.unrestricted(domain), sets.Functions) and not is_table(domain):
        for rank, body in _FUNCTIONS.items():
            if text := elementary(domain, body):
                yield rank, Template(text, dict.fromkeys(re.findall(r"\b[a-d]\b", text), "real"))
