"""Templates that meet an assumption by construction, so that the search neither misses it nor pays to test it."""

from collections.abc import Iterator
from typing import Final

from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.syntax import (
    Arrow,
    Assume,
    Binary,
    Binding,
    Call,
    Domain,
    Expr,
    Name,
    Power,
    Property,
    Quantifier,
)
from lemmacheck.claims.syntax.printing import show
from lemmacheck.counterexamples.numeric.templates import Template, elementary_templates

_SLOPE: Final = {"a": "(0, inf)"}
_WIDE: Final = Template("n", {"n": "16..inf"})


def _asserted(proposition: Expr) -> Iterator[Property]:
    match proposition:
        case Binary("and", left, right):
            yield from (*_asserted(left), *_asserted(right))
        case Quantifier("forall", _, body):
            yield from _asserted(body)
        case Property():
            yield proposition


def _assumed(statement: Statement, name: str) -> dict[str, tuple[Domain, Property]]:
    """The given names that are assumed to have the property, or whose values are."""
    nodes = [stage.node for stage in statement.stages]
    domains = {node.name: node.domain for node in nodes if isinstance(node, Binding)}
    found = {}
    for said in (said for node in nodes if isinstance(node, Assume) for said in _asserted(node.proposition)):
        subject = said.subject.function if isinstance(said.subject, Call) else said.subject
        if said.name == name and isinstance(subject, Name) and subject.name in domains:
            found[subject.name] = domains[subject.name], said
    return found


def semidefinite(statement: Statement) -> Iterator[dict[str, Template]]:
    """Gram matrices. Most claims allow a change of basis, so the first is diagonal, with a widely spread spectrum."""
    chosen: dict[str, Template] = {}
    for name, (domain, said) in _assumed(statement, "psd").items():
        match domain:
            case Power(_, (side, _)) if not chosen:
                chosen[name] = Template("diag(2^p)", {"p": f"(-3..3)^({show(side)})"}, (said, "true"))
            case Power():
                chosen[name] = Template("G @ transpose(G)", {"G": show(domain)}, (said, "true"))
            case Arrow(_, Power()):
                chosen[name] = Template("k => G(k) @ transpose(G(k))", {"G": show(domain)}, (said, "true"))
    if chosen:
        yield chosen


def symmetric(statement: Statement) -> Iterator[dict[str, Template]]:
    """First a multiple of the identity and its uniform perturbations, the worst for their entries; then all."""
    uniform, general = dict[str, Template](), dict[str, Template]()
    for name, (domain, said) in _assumed(statement, "symmetric").items():
        if isinstance(domain, Power):
            side, meets = show(domain.shape[0]), (said, "true")
            text = f"{next(iter(uniform))} + a*ones({side}, {side})" if uniform else f"a*eye({side})"
            uniform[name] = Template(text, {"a": "real"}, meets)
            general[name] = Template("(G + transpose(G))/2", {"G": show(domain)}, meets)
    yield from [uniform] * (len(uniform) > 1) + [general] * bool(general)


def steepest(statement: Statement) -> Iterator[dict[str, Template]]:
    """Lipschitz functions of arrays that rise along the diagonal, where a constant that ignores the dimension fails."""
    chosen: dict[str, Template] = {}
    for name, (domain, said) in _assumed(statement, "lipschitz").items():
        if said.arguments and isinstance(domain, Arrow) and isinstance(source := domain.source, Power):
            sizes = [side.name for side in source.shape if isinstance(side, Name) and side.name in statement.givens]
            count, limit = "*".join(f"({show(side)})" for side in source.shape), show(said.arguments[0])
            if isinstance(domain.target, Power):
                text, slope = "x => a*x", "a"
            else:
                text, slope = f"x => a*sum({'flatten(x)' if source.shape[1:] else 'x'})", f"a*sqrt({count})"
            chosen |= dict.fromkeys(sizes[:1], _WIDE) | {name: Template(text, _SLOPE, (said, f"{slope} <= {limit}"))}
    if chosen:
        yield next(elementary_templates(statement), {}) | chosen
