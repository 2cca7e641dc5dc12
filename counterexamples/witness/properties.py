"""Why a function or a matrix has a property or lacks it, as statements that a reader can check by hand."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Final, Literal

import numpy as np

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Binding, Domain, Expr, Limit, Name, NamedDomain, Property
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.claims.syntax.traversal import free_names, rewrite, walk
from lemmacheck.counterexamples.witness import growth
from lemmacheck.counterexamples.witness.scenes import Scene, ends, filled, instantiated, is_interval, simple_numbers

#: What fails at some x and y where the property does. Of convexity, that is only its midpoint form.
_DEFINITIONS: Final = {
    "increasing": "x <= y implies f(x) <= f(y)",
    "decreasing": "x <= y implies f(x) >= f(y)",
    "strictly_increasing": "x < y implies f(x) < f(y)",
    "strictly_decreasing": "x < y implies f(x) > f(y)",
    "injective": "x != y implies f(x) != f(y)",
    "convex": "f((x + y) / 2) <= (f(x) + f(y)) / 2",
    "concave": "f((x + y) / 2) >= (f(x) + f(y)) / 2",
    "lipschitz": "size(f(x) - f(y)) <= p * length(x - y)",
    "even": "f(-x) = f(x)",
    "odd": "f(-x) = -f(x)",
}
_OF_MATRICES: Final = {
    "symmetric": "f = transpose(f)",
    "psd": "f = transpose(f) and (forall x in real^len(f): dot(x, f @ x) >= 0)",
    "invertible": "det(f) != 0",
    "orthogonal": "transpose(f) @ f = eye(len(f))",
}
_SIGNS: Final = {
    "increasing": "deriv(f, x) >= 0",
    "decreasing": "deriv(f, x) <= 0",
    "strictly_increasing": "deriv(f, x) > 0",
    "strictly_decreasing": "deriv(f, x) < 0",
    "convex": "deriv(f, x, 2) >= 0",
    "concave": "deriv(f, x, 2) <= 0",
    "lipschitz": "abs(deriv(f, x)) <= p",
}
_SIGNS_ON_VECTORS: Final = {
    "convex": "hessian(f, x) is psd",
    "concave": "-hessian(f, x) is psd",
    "lipschitz": "norm(grad(f, x)) <= p",
}
#: For a property that fails: what then has an infinite limit, or one that is not f(a), as x tends to some a.
_SYMPTOMS: Final = {
    "bounded": "size(f(x))",
    "essentially_bounded": "size(f(x))",
    "continuous": "f(x)",
    "lipschitz": "abs(deriv(f, x))",
    "differentiable": "(f(x) - f(a)) / (x - a)",
    "differentiable_at": "(f(x) - f(a)) / (x - a)",
}
_SMOOTH: Final = frozenset("exp log sin cos tan atan sinh cosh tanh erf sigmoid softplus pi e sum dot".split())  # noqa: SIM905
_CONTINUOUS: Final = _SMOOTH | {"abs", "sqrt", "min", "max", "relu", "norm"}
_WHOLE: Final = (NamedDomain("nat"), NamedDomain("size"))
_NORMS: Final = ("abs", "norm", "frobenius")
_MOST_PLACES: Final = 5
_LONGEST: Final = 6


def _domain(atom: Property, scene: Scene) -> Domain | None:
    """None unless the subject is a function of one real number or array, or a sequence whose size is in question."""
    declared = scene.domain_of(atom.subject.name) if isinstance(atom.subject, Name) else None
    domain = atom.domain or (declared.source if isinstance(declared, syntax.Arrow) else NamedDomain("real"))
    if atom.name == "bounded" and domain in _WHOLE:
        return domain
    return domain if is_interval(domain.base if isinstance(domain, syntax.Power) else domain) else None


def _applied(template: str, atom: Property, **parts: Expr | str) -> Expr:
    def reduced(node: syntax.Node) -> syntax.Node:
        match node:
            case syntax.Call(syntax.Lambda((parameter,), body), (argument,)):
                return instantiated(body, {parameter: argument}) or node
        return node

    return rewrite(filled(template, f=atom.subject, **parts, **dict(zip("p", atom.arguments, strict=False))), reduced)


def _norms(atom: Property, domain: Domain, scene: Scene) -> dict[str, str]:
    """The `length` of an argument and the `size` of a value."""
    x = scene.unused("x", "t")
    inner = scene.with_clause(syntax.Given((Binding(x, domain),)))
    axes = sum(inner.is_well_typed(_applied(f"len(f(x){index}) > 0", atom, x=x)) for index in ("", "[1]"))
    return {"length": _NORMS[len(domain.shape) if isinstance(domain, syntax.Power) else 0], "size": _NORMS[axes]}


def definition(atom: Property, scene: Scene) -> Expr | None:
    """The property in terms of values, if a single pair of points can refute it."""
    x, y = scene.unused("x", "s"), scene.unused("y", "t")
    if atom.name in _OF_MATRICES:
        return filled(re.sub(r"\bx\b", x, _OF_MATRICES[atom.name]), f=atom.subject)
    template, domain = _DEFINITIONS.get(atom.name), _domain(atom, scene)
    if not template or not domain or (atom.name == "lipschitz" and not atom.arguments):
        return None
    body = _applied(template, atom, x=x, y=y, **_norms(atom, domain, scene))
    return syntax.Quantifier(
        "forall", tuple(Binding(name, domain) for name in (x, y) if name in free_names(body)), body
    )


def reasons(atom: Property, holds: bool, scene: Scene) -> list[Expr]:
    if not (domain := _domain(atom, scene)):
        return []
    binding = Binding(scene.unused("x", "t"), domain)
    if atom.name in ("integrable", "lp") or (holds and atom.name in ("bounded", "essentially_bounded")):
        template = "size(f(x))^p" if atom.name == "lp" else "size(f(x))"
        size = _applied(template, atom, x=binding.name, **_norms(atom, domain, scene))
        total = syntax.Binder("sup" if "bounded" in atom.name else "integral", size, (binding,))
        if not holds:
            return list(filter(scene.proves, [filled("a = inf", a=total)]))
        value = scene.value(total)
        if value and not value.exact:
            return list(filter(scene.proves, [filled("a < b", a=total, b=str(math.floor(float(value.value)) + 1))]))
        return [filled("a = b", a=total, b=value.value)] if value else []
    if not holds:
        symptoms = (_symptom(part, scene) for part in _on_lines(atom, domain, scene) if atom.name in _SYMPTOMS)
        return next(filter(None, symptoms), [])
    is_array = isinstance(domain, syntax.Power)
    if (template := (_SIGNS_ON_VECTORS if is_array else _SIGNS).get(atom.name, "")) and (
        atom.arguments or atom.name != "lipschitz"
    ):
        sign = syntax.Quantifier("forall", (binding,), _applied(template, atom, x=binding.name))
        if scene.proves(sign):
            return [sign]
    if atom.name in ("continuous", "uniformly_continuous", "lipschitz") and not atom.arguments and not is_array:
        slopes = _slopes(atom, binding, scene.with_clause(syntax.Given((binding,))))
        constants = (replace(atom, name="lipschitz", arguments=(slope,)) for slope in slopes)
        return list(islice(filter(scene.proves, constants), 1))
    return []


def _on_lines(atom: Property, domain: Domain, scene: Scene) -> Iterator[Property]:
    """A function of a vector lacks what it lacks on some curve: an axis, the diagonal or a parabola."""
    if not isinstance(domain, syntax.Power):
        yield replace(atom, domain=domain)
        return
    length = scene.value(filled("n + 0", n=domain.shape[0])) if len(domain.shape) == 1 else None
    if not length or (n := int(length.value)) > _LONGEST:
        return
    t = scene.unused("u", "v", "w")
    low, high = ends(domain.base)
    inside = [filled("0"), filled("1"), *(filled(text, a=low, b=high) for text in ("(a + b) / 2", "a + 1", "b - 1"))]
    rest = next((c for c in inside if scene.proves(syntax.Member(c, domain.base))), None)
    curves = [["t" if j == i else "c" for j in range(n)] for i in range(n)] + [["t"] * n]
    # Along a parabola, lengths are not those of the parameter, and only the values tell.
    if n > 1 and atom.name == "continuous" and domain.base == NamedDomain("real"):
        curves += [["t", *["t^2"] * (n - 1)], ["t^2", *["t"] * (n - 1)]]
    # One line has measure 0.
    for curve in dict.fromkeys(map(tuple, curves)) if rest and atom.name != "essentially_bounded" else ():
        point, arguments = filled(f"[{', '.join(curve)}]", t=t, c=rest or "0"), atom.arguments
        if atom.name == "differentiable_at":
            point, arguments = filled("a + b", a=arguments[0], b=point), (filled("0"),)
        restriction = syntax.Lambda((t,), _applied("f(x)", atom, x=point))
        yield Property(restriction, atom.name, arguments, domain.base)


def remark(atom: Property, scene: Scene) -> str:
    """For a property that holds: the reason that its formula shows."""
    text = scene.witness.get(atom.subject.name) if isinstance(atom.subject, Name) else None
    formula = parse_expression(text) if text else atom.subject
    if not isinstance(formula, syntax.Lambda) or any(isinstance(part, syntax.Conditional) for part in walk(formula)):
        return ""
    names = free_names(formula)
    exponents = (part.right for part in walk(formula) if isinstance(part, syntax.Binary) and part.operator == "^")
    is_smooth = names <= _SMOOTH and all(show(exponent).isdigit() for exponent in exponents)
    if atom.name.startswith("differentiable") and is_smooth:
        return "it is composed of smooth functions"
    is_continuous = atom.name in ("continuous", "measurable") and names <= _CONTINUOUS
    return "it is composed of continuous functions" if is_continuous else ""


def _grid(domain: Domain, scene: Scene) -> list[float]:
    limits = [None if "inf" in free_names(end) else scene.in_floats(end) for end in ends(domain)]
    low, high = (float(end()) if end else None for end in limits)
    low = low if low is not None else -32 if high is None else high - 64
    return list(np.linspace(low, high if high is not None else low + 64, 2**14 + 1))


def _slopes(atom: Property, binding: Binding, scene: Scene) -> Iterator[Expr]:
    """Guesses at the least Lipschitz constant, unless the function is constant."""
    if function := scene.in_floats(_applied("f(x)", atom, x=binding.name), binding.name):
        xs = np.array(_grid(binding.domain, scene))
        steepest, coarser = (np.max(abs(np.diff(function(points)) / np.diff(points))) for points in (xs, xs[::4]))
        if 0 < steepest < 1.1 * coarser:
            yield from map(parse_expression, islice(simple_numbers(float(steepest)), 2))


def _places(atom: Property, binding: Binding, scene: Scene) -> Iterator[Expr]:
    """Where the function is least regular, and then the ends of its domain."""
    if atom.name == "differentiable_at" or binding.domain in _WHOLE:
        yield from atom.arguments or [Name("inf")]
        return
    if function := scene.in_floats(_applied("f(x)", atom, x=binding.name), binding.name):
        xs = np.array(_grid(binding.domain, scene))
        bends = np.nan_to_num(abs(np.diff(function(xs), 2)), nan=0)
        for place in (1 + int(bends.argmax()) + offset for offset in (0, -1, 1)) if bends.any() else ():
            yield from map(parse_expression, islice(simple_numbers(float(xs[place])), 1))
    yield from reversed(ends(binding.domain))


def _symptom(atom: Property, scene: Scene) -> list[Expr]:
    assert atom.domain
    norms, binding = _norms(atom, atom.domain, scene), Binding(scene.unused("x", "t", beside=atom.subject), atom.domain)
    scene = scene.with_clause(syntax.Given((binding,)))
    unsettled: list[tuple[Limit, Callable[[Expr], bool], list[Expr]]] = []
    for place in islice(dict.fromkeys(_places(atom, binding, scene)), _MOST_PLACES):
        is_end = growth.is_infinite(place)
        if is_end and ("f(a)" in _SYMPTOMS[atom.name] or atom.name == "continuous"):
            continue
        term = _applied(_SYMPTOMS[atom.name], atom, x=binding.name, a=place, **norms)
        is_telling: Callable[[Expr], bool] = growth.is_infinite
        beside: list[Expr] = []
        if atom.name == "continuous":
            if not (value := scene.value(_applied("f(a)", atom, a=place))) or not value.exact:
                continue
            is_telling = partial(growth.differs, filled(value.value), scene)
            beside = [filled("a = b", a=value.term, b=value.value)]
        sides: tuple[Literal["", "+", "-"], ...] = ("",) if is_end else ("+", "-")
        approaches = [Limit(term, "->", term, binding.name, place, side) for side in sides]
        if found := next(filter(None, (growth.limit(way, scene, is_telling) for way in approaches)), None):
            return [found, *beside]
        if atom.name.startswith("differentiable"):
            limits = [one for way in approaches if (one := growth.limit(way, scene))]
            if len({one.target for one in limits}) == 2:
                return list(limits)
        unsettled += [(way, is_telling, beside) for way in approaches if growth.oscillates(way, scene)]
    along = ((growth.subsequence(way, scene, is_telling), beside) for way, is_telling, beside in unsettled)
    return next(([*limits, *beside] for limits, beside in along if limits), [])
