"""Why a function of one number has a property or lacks it, as statements that a reader can check by hand."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Final

import numpy as np

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Binding, Domain, Expr, Limit, Name, NamedDomain, Property
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.claims.syntax.traversal import free_names, walk
from lemmacheck.counterexamples.witness import growth
from lemmacheck.counterexamples.witness.scenes import Scene, ends, filled, is_interval, simple_numbers

#: What fails at some x and y where the property does. Of convexity, that is only its midpoint form.
_DEFINITIONS: Final = {
    "increasing": "x <= y implies f(x) <= f(y)",
    "decreasing": "x <= y implies f(x) >= f(y)",
    "strictly_increasing": "x < y implies f(x) < f(y)",
    "strictly_decreasing": "x < y implies f(x) > f(y)",
    "injective": "x != y implies f(x) != f(y)",
    "convex": "f((x + y) / 2) <= (f(x) + f(y)) / 2",
    "concave": "f((x + y) / 2) >= (f(x) + f(y)) / 2",
    "lipschitz": "abs(f(x) - f(y)) <= p * abs(x - y)",
    "even": "f(-x) = f(x)",
    "odd": "f(-x) = -f(x)",
}
_SIGNS: Final = {
    "increasing": "deriv(f, x) >= 0",
    "decreasing": "deriv(f, x) <= 0",
    "strictly_increasing": "deriv(f, x) > 0",
    "strictly_decreasing": "deriv(f, x) < 0",
    "convex": "deriv(f, x, 2) >= 0",
    "concave": "deriv(f, x, 2) <= 0",
}
#: For a property that fails: what then has an infinite limit, or one that is not f(a), as x tends to some a.
_SYMPTOMS: Final = {
    "bounded": "abs(f(x))",
    "essentially_bounded": "abs(f(x))",
    "continuous": "f(x)",
    "lipschitz": "abs(deriv(f, x))",
    "differentiable": "(f(x) - f(a)) / (x - a)",
    "differentiable_at": "(f(x) - f(a)) / (x - a)",
}
_SMOOTH: Final = frozenset("exp log sin cos tan atan sinh cosh tanh erf sigmoid softplus pi e sum dot".split())  # noqa: SIM905
_CONTINUOUS: Final = _SMOOTH | {"abs", "sqrt", "min", "max", "relu", "norm"}
_WHOLE: Final = (NamedDomain("nat"), NamedDomain("size"))
_MOST_PLACES: Final = 4


def _domain(atom: Property, scene: Scene) -> Domain | None:
    """None unless the subject is a function of one real number, or a sequence whose size is in question."""
    declared = scene.domain_of(atom.subject.name) if isinstance(atom.subject, Name) else None
    domain = atom.domain or (declared.source if isinstance(declared, syntax.Arrow) else NamedDomain("real"))
    if atom.name == "bounded" and domain in _WHOLE:
        return domain
    return domain if is_interval(domain) else None


def _applied(template: str, atom: Property, **parts: Expr | str) -> Expr:
    return filled(template, f=atom.subject, **parts, **dict(zip("p", atom.arguments, strict=False)))


def definition(atom: Property, scene: Scene) -> Expr | None:
    """The property as a `forall`, if a single pair of points can refute it."""
    template, domain = _DEFINITIONS.get(atom.name), _domain(atom, scene)
    if not template or not domain or (atom.name == "lipschitz" and not atom.arguments):
        return None
    x, y = scene.unused("x", "s"), scene.unused("y", "t")
    body = _applied(template, atom, x=x, y=y)
    return syntax.Quantifier(
        "forall", tuple(Binding(name, domain) for name in (x, y) if name in free_names(body)), body
    )


def reasons(atom: Property, holds: bool, scene: Scene) -> list[Expr]:
    if not (domain := _domain(atom, scene)):
        return []
    binding = Binding(scene.unused("x", "t"), domain)
    if atom.name in ("integrable", "lp") or (holds and atom.name in ("bounded", "essentially_bounded")):
        size = _applied("abs(f(x))^p" if atom.name == "lp" else "abs(f(x))", atom, x=binding.name)
        total = syntax.Binder("sup" if "bounded" in atom.name else "integral", size, (binding,))
        if not holds:
            return list(filter(scene.proves, [filled("a = inf", a=total)]))
        value = scene.value(total)
        return [filled("a = b", a=total, b=value.value)] if value and value.exact else []
    inner = scene.with_clause(syntax.Given((binding,)))
    if not holds:
        return _symptom(atom, binding, inner) if atom.name in _SYMPTOMS else []
    if atom.name in _SIGNS:
        sign = syntax.Quantifier("forall", (binding,), _applied(_SIGNS[atom.name], atom, x=binding.name))
        return list(filter(scene.proves, [sign]))
    if atom.name in ("continuous", "uniformly_continuous", "lipschitz"):
        constants = (replace(atom, name="lipschitz", arguments=(slope,)) for slope in _slopes(atom, binding, inner))
        return list(islice(filter(scene.proves, (claim for claim in constants if claim != atom)), 1))
    return []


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
    yield from ends(binding.domain)


def _symptom(atom: Property, binding: Binding, scene: Scene) -> list[Expr]:
    for place in islice(dict.fromkeys(_places(atom, binding, scene)), _MOST_PLACES):
        is_end = "inf" in free_names(place)
        if is_end and ("f(a)" in _SYMPTOMS[atom.name] or atom.name == "continuous"):
            continue
        term = _applied(_SYMPTOMS[atom.name], atom, x=binding.name, a=place)
        value = scene.value(_applied("f(a)", atom, a=place)) if atom.name == "continuous" else None
        limits: list[Limit] = []
        for side in ("",) if is_end else ("+", "-"):
            if not (found := growth.limit(Limit(term, "->", term, binding.name, place, side), scene)):  # type: ignore[arg-type]
                continue
            limits.append(found)
            if atom.name == "continuous":
                if value and value.exact and scene.proves(filled("a != b", a=found.target, b=value.value)):
                    return [found, filled("a = b", a=value.term, b=value.value)]
            elif "inf" in free_names(found.target):
                return [found]
        if atom.name.startswith("differentiable") and len({found.target for found in limits}) == 2:
            return list(limits)
    return []
