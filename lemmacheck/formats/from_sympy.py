"""A SymPy relation as the text of a claim. It is built from the tree, and nothing in it is simplified or parsed."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.stats import Expectation, Probability, Variance
from sympy.stats.rv import RandomSymbol, random_symbols

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Binary, Binding, Comparison, Conditional, Expr, Name, Unary, builtins
from lemmacheck.claims.syntax.printing import show_claim
from lemmacheck.claims.syntax.reading import parse_domain
from lemmacheck.claims.syntax.reading.lexer import KEYWORDS, OPENING_WORDS

_FUNCTIONS = {
    **{
        getattr(sympy, name): name
        for name in """sign floor exp log sin cos tan asin acos atan sinh cosh tanh asinh atanh erf erfc gamma
        factorial""".split()  # noqa: SIM905
    },
    sympy.Abs: "abs",
    sympy.ceiling: "ceil",
    sympy.Mod: "mod",
    sympy.Max: "max",
    sympy.Min: "min",
    sympy.Trace: "trace",
    sympy.Determinant: "det",
    sympy.re: "re",
    sympy.im: "im",
    sympy.conjugate: "conj",
}
_RELATIONS = {sympy.Eq: "=", sympy.Ne: "!=", sympy.Lt: "<", sympy.Le: "<=", sympy.Gt: ">", sympy.Ge: ">="}
_BINDERS = {sympy.Sum: "sum", sympy.Product: "prod", sympy.Integral: "integral"}
#: The domains of reals and of integers for each sign, the narrowest first.
_SIGNS = {
    "positive": ("(0, inf)", "size"),
    "negative": ("(-inf, 0)", "{t in int: t < 0}"),
    "nonnegative": ("[0, inf)", "nat"),
    "nonpositive": ("(-inf, 0]", "{t in int: t <= 0}"),
}
#: What a translation may write for a node that has another name, or none.
_ALWAYS_NEEDED = frozenset(
    {"pi", "inf", "true", "false", "exp", "sqrt", "mod", "binomial", "complex", *_BINDERS.values()}
)
_FOR_MATRICES = frozenset({"inv", "transpose", "matrix_power", "hadamard", "eye", "zeros", "ones", "adjoint"})
_FOR_DRAWS = frozenset({"expectation", "prob", "variance", "normal", "uniform", "bernoulli", "discrete"})


class Untranslatable(Exception):
    """What is wrong, and a way out."""


def claim_text(goal: Any, assumptions: Sequence[Any], name: str) -> str:
    """The premise of an implication becomes an assumption, so that it is tested for vacuity."""
    assumptions = list(assumptions)
    while isinstance(goal, sympy.Implies):
        premise, goal = goal.args
        assumptions.append(premise)
    relations = [*assumptions, goal]
    for relation in relations:
        _require_undecided_relation(relation)
    translation = _Translation(relations)
    clauses = (
        *translation.declarations(),
        *(syntax.Assume(translation.term(assumption)) for assumption in assumptions),
        syntax.Show(translation.term(goal)),
    )
    return show_claim(syntax.Claim("claim", _identifier(name), clauses)) + "\n"


def _require_undecided_relation(relation: Any) -> None:
    if isinstance(relation, bool):
        hint = "`==` compares SymPy's trees; write Eq(a, b) or Ne(a, b)"
        raise Untranslatable(f"this is Python's {relation}, not a relation", hint)
    if isinstance(relation, sympy.logic.boolalg.BooleanAtom):
        hint = "keep it as it is with Ge(a, b, evaluate=False), and likewise Gt, Le, Lt, Eq and Ne"
        raise Untranslatable(
            f"SymPy has already reduced this relation to {relation}, so nothing is left to check", hint
        )
    if not isinstance(relation, sympy.logic.boolalg.Boolean) or isinstance(relation, sympy.Symbol):
        raise Untranslatable(
            f"a {type(relation).__name__} is not a SymPy relation", "compare two terms, as in x**2 >= 0"
        )


def _identifier(wish: str) -> str:
    r"""`\alpha` becomes `alpha`, and `x_{1}` becomes `x_1`."""
    name = re.sub(r"[^A-Za-z0-9_α-ωΑ-Ω]+", "_", re.sub(r"[\\{}]", "", wish)).strip("_").replace("π", "pi")
    name = name if name[:1].isalpha() else f"x{name}"
    return f"{name}_" if name.lower() in (*KEYWORDS, *OPENING_WORDS) else name


class _Translation:
    def __init__(self, relations: Sequence[Any]) -> None:
        draws = list(dict.fromkeys(draw for relation in relations for draw in _draws(relation)))
        # A random symbol shows its own name as free, and hides those of its law.
        relations = [*relations, *(part for draw in draws for part in draw.pspace.distribution.args)]
        nodes = [node for relation in relations for node in sympy.preorder_traversal(relation)]
        self._drawn: set[Any] = set()
        #: Each indexed base and matrix symbol, with its number of indices.
        self._arrays = {node.base: node.rank for node in nodes if isinstance(node, sympy.Indexed)}
        self._arrays |= {node: 2 for node in nodes if isinstance(node, sympy.MatrixSymbol)}
        sizes = [size for array in self._arrays for size in array.shape or ()]
        labels = {array.args[0] for array in self._arrays}
        free = set().union(*(part.free_symbols for part in (*relations, *sizes))) - labels
        free -= {draw.symbol for draw in draws}
        self._sizes = {size for size in sizes if isinstance(size, sympy.Symbol)}
        self._free = sorted((node for node in free if isinstance(node, sympy.Symbol)), key=sympy.default_sort_key)
        self._functions = list(dict.fromkeys(node.func for node in nodes if isinstance(node, AppliedUndef)))
        symbols = [node for node in nodes if isinstance(node, sympy.Symbol) and node not in labels]
        taken = {
            *(_FOR_MATRICES if self._arrays else ()),
            *(_FOR_DRAWS if draws else ()),
            *_ALWAYS_NEEDED,
            *builtins.DOMAINS,
            *(_FUNCTIONS.get(type(node)) for node in nodes),
        }
        self._names: dict[Any, str] = {}
        for declared in dict.fromkeys([*self._free, *self._arrays, *self._functions, *symbols]):
            name = _identifier(declared.name)
            while name in taken:
                name += "_"
            taken.add(name)
            self._names[declared] = name

    def declarations(self) -> Iterable[syntax.Given]:
        for symbol in self._free:
            facts = {**symbol.assumptions0, **({"integer": True, "positive": True} if symbol in self._sizes else {})}
            yield syntax.Given((Binding(self._names[symbol], _domain(symbol.name, facts)),))
        for array, rank in sorted(self._arrays.items(), key=lambda item: item[0].name):
            domain = _domain(array.name, array.assumptions0 if isinstance(array, sympy.IndexedBase) else {})
            if array.shape:
                domain = syntax.Power(domain, tuple(map(self.term, array.shape)))
            for _ in range(0 if array.shape else rank):
                domain = syntax.Arrow(syntax.NamedDomain("int"), domain)
            yield syntax.Given((Binding(self._names[array], domain),))
        for function in self._functions:
            values = _domain(function.name, dict(function.default_assumptions))
            yield syntax.Given((Binding(self._names[function], syntax.Arrow(syntax.NamedDomain("real"), values)),))

    def term(self, node: Any) -> Expr:
        match node:
            case sympy.Symbol():
                return Name(self._names[node])
            case RandomSymbol():
                if node not in self._drawn:
                    raise Untranslatable(f"{node} is random", "put it in an Expectation, a Variance or a Probability")
                return Name(self._names[node.symbol])
            case Expectation() | Variance() | Probability() if len(node.args) == 1:
                return self._averaged(node)
            case sympy.S.ImaginaryUnit:
                return self._call("complex", sympy.S.Zero, sympy.S.One)
            case sympy.Rational():
                return _rational(Fraction(node.p, node.q))
            case sympy.Float():
                return self.term(_exact(node))
            case sympy.S.Pi:
                return Name("pi")
            case sympy.S.Exp1:
                return self._call("exp", sympy.S.One)
            case sympy.S.Infinity:
                return Name("inf")
            case sympy.S.NegativeInfinity:
                return Unary("-", Name("inf"))
            case sympy.true | sympy.false:
                return Name(str(node).lower())
            case sympy.ImmutableDenseMatrix():
                return syntax.Vector(tuple(syntax.Vector(tuple(map(self.term, row))) for row in node.tolist()))
            case sympy.MatrixExpr():  # Some of these are also an `Add`, a `Mul` or a `Pow`.
                return self._matrix(node)
            case sympy.Indexed():
                return self._entry(node.base, node.indices)
            case MatrixElement():
                return self._entry(node.parent, (node.i, node.j))
            case sympy.Add():
                return reduce(_plus, map(self.term, node.as_ordered_terms()))
            case sympy.Mul() | sympy.Pow():
                return self._product(sorted(sympy.Mul.make_args(node), key=sympy.default_sort_key))
            case sympy.And() | sympy.Or():
                # SymPy forgets their order, so those that always have a value go first, to guard the others.
                parts = sorted(node.args, key=_partial_operations)
                return _chain(type(node).__name__.lower(), map(self.term, parts))
            case sympy.Not():
                return Unary("not", self.term(node.args[0]))
            case sympy.Implies():
                return _chain("implies", map(self.term, node.args))
            case sympy.Equivalent():
                first, *others = map(self.term, node.args)
                return _chain("and", (Binary("iff", first, other) for other in others))
            case sympy.Piecewise() if node.args[-1].cond is sympy.true:
                *cases, result = node.args
                otherwise = self.term(result.expr)
                for case in reversed(cases):
                    otherwise = Conditional(self.term(case.cond), self.term(case.expr), otherwise)
                return otherwise
            case sympy.Piecewise():
                raise Untranslatable(f"{node} has no value in some cases", "end it with a pair (value, True)")
            case sympy.binomial() if node.args[0].is_nonnegative:  # For n < 0, SymPy's differs from ours.
                return self._call("binomial", *node.args)
            case AppliedUndef() if len(node.args) == 1:
                return self._call(self._names[node.func], *node.args)
            case _ if type(node) in _RELATIONS:
                return Comparison((self.term(node.lhs), self.term(node.rhs)), (_RELATIONS[type(node)],))
            case sympy.log() if len(node.args) == 2:
                return Binary("/", self._call("log", node.args[0]), self._call("log", node.args[1]))
            case _ if type(node) in _FUNCTIONS:
                return self._call(_FUNCTIONS[type(node)], *node.args)
            case _ if type(node) in _BINDERS and all(len(limit) == 3 for limit in node.limits):
                kind = _BINDERS[type(node)]
                return reduce(
                    lambda body, limit: self._binder(kind, body, *limit), node.limits, self.term(node.function)
                )
        raise Untranslatable(f"{node} ({type(node).__name__}) has no translation", "write this claim as text")

    def _averaged(self, node: Any) -> Expr:
        """Random symbols with different names are independent, and an inner average draws them anew."""
        kind = {Expectation: "expectation", Variance: "variance", Probability: "prob"}[type(node)]
        draws = sorted(_draws(node.args[0]), key=lambda draw: draw.symbol.name)
        outer, self._drawn = self._drawn, {*self._drawn, *draws}
        bindings = tuple(Binding(self._names[draw.symbol], syntax.Draw(self._law(draw))) for draw in draws)
        body, self._drawn = self.term(node.args[0]), outer
        if not bindings or len({binding.name for binding in bindings}) < len(bindings):
            raise Untranslatable(f"{node} has no random symbol, or two of one name", "write this claim as text")
        return syntax.Binder(kind, body, bindings)

    def _law(self, draw: Any) -> Expr:
        law = draw.pspace.distribution
        match type(law).__name__, law.args:
            case _ if any(map(random_symbols, law.args)):
                pass
            case "NormalDistribution", (mean, deviation):
                return self._call("normal", mean, deviation**2)
            case "UniformDistribution", (low, high):
                return self._call("uniform", low, high)
            case "BernoulliDistribution", (p, success, failure):
                lists = (syntax.Vector(tuple(map(self.term, pair))) for pair in ((failure, success), (1 - p, p)))
                return (
                    self._call("bernoulli", p)
                    if (success, failure) == (1, 0)
                    else syntax.Call(Name("discrete"), tuple(lists))
                )
            case "RademacherDistribution", ():
                return self._law(sympy.stats.Bernoulli(draw.symbol, sympy.S.Half, 1, -1))
        raise Untranslatable(f"the law of {draw} has no translation", "write this claim as text")

    def _entry(self, array: Any, indices: Sequence[Any]) -> Expr:
        """SymPy counts from 0. A base without a shape takes every integer, and so needs no shift."""
        if not isinstance(array, sympy.IndexedBase):
            return syntax.Index(self.term(array), tuple(self.term(index + 1) for index in indices))
        name: Expr = Name(self._names[array])
        if array.shape:
            return syntax.Index(name, tuple(self.term(index + 1) for index in indices))
        return reduce(lambda head, index: syntax.Call(head, (self.term(index),)), indices, name)

    def _matrix(self, node: Any) -> Expr:
        match node:
            case sympy.MatrixSymbol():
                return Name(self._names[node])
            case sympy.MatAdd():
                return reduce(_plus, map(self.term, node.args))
            case sympy.MatMul():
                factor, matrices = node.as_coeff_matrices()
                product = _chain("@", map(self.term, matrices))
                return product if factor == 1 else Binary("*", self.term(factor), product)
            case sympy.Inverse() | sympy.Transpose():
                return self._call("inv" if isinstance(node, sympy.Inverse) else "transpose", node.arg)
            case sympy.Adjoint():
                return self._call("adjoint", node.arg)
            case sympy.MatPow():
                return self._call("matrix_power", node.base, node.exp)
            case sympy.HadamardProduct():
                return reduce(lambda a, b: syntax.Call(Name("hadamard"), (a, b)), map(self.term, node.args))
            case sympy.Identity():
                return self._call("eye", node.rows)
            case sympy.ZeroMatrix() | sympy.OneMatrix():
                return self._call("zeros" if isinstance(node, sympy.ZeroMatrix) else "ones", *node.shape)
        raise Untranslatable(f"{node} ({type(node).__name__}) has no translation", "write this claim as text")

    def _call(self, function: str, *arguments: Any) -> Expr:
        return syntax.Call(Name(function), tuple(map(self.term, arguments)))

    def _product(self, factors: Sequence[Any]) -> Expr:
        above: list[Expr] = []
        below: list[Expr] = []
        is_negative = False
        for factor in map(_exact, factors):
            if isinstance(factor, sympy.Rational):
                is_negative ^= factor.p < 0
                above += [_rational(Fraction(abs(factor.p)))] if abs(factor.p) != 1 else []
                below += [_rational(Fraction(factor.q))] if factor.q != 1 else []
            elif not isinstance(factor, sympy.Pow):
                above.append(self.term(factor))
            elif isinstance(factor.exp, sympy.Rational) and factor.exp < 0:
                below.append(self._power(factor.base, -factor.exp))
            else:
                above.append(self._power(factor.base, factor.exp))
        product = _chain("*", above or [_rational(Fraction(1))])
        quotient = Binary("/", product, _chain("*", below)) if below else product
        return Unary("-", quotient) if is_negative else quotient

    def _power(self, base: Any, exponent: Any) -> Expr:
        if exponent is sympy.S.Half:
            return self._call("sqrt", base)
        return self.term(base) if exponent is sympy.S.One else Binary("^", self.term(base), self.term(exponent))

    def _binder(self, kind: str, body: Expr, variable: Any, low: Any, high: Any) -> Expr:
        """In SymPy a range that runs backwards is not empty: it negates a sum or an integral, and inverts a product."""
        step = 0 if kind == "integral" else 1

        def over(start: Any, end: Any) -> Expr:
            first, last = self.term(start), self.term(end)
            interval = syntax.Interval(first, last, not start.is_infinite, not end.is_infinite)
            domain = interval if kind == "integral" else syntax.Range(first, last)
            return syntax.Binder(kind, body, (Binding(self._names[variable], domain),))

        if high is sympy.oo or low is -sympy.oo or (high - low + step).is_nonnegative:
            return over(low, high)
        backwards = over(high + step, low - step)
        undone = Binary("/", _rational(Fraction(1)), backwards) if kind == "prod" else Unary("-", backwards)
        return Conditional(Comparison((self.term(low), self.term(high + step)), ("<=",)), over(low, high), undone)


def _draws(node: Any) -> list[Any]:
    draws = list(node.atoms(RandomSymbol))
    for draw in draws:
        if not hasattr(draw.pspace, "distribution") or type(draw) is not RandomSymbol:
            raise Untranslatable(f"the law of {draw} has no translation", "write this claim as text")
    return sorted(draws, key=sympy.default_sort_key)


def _domain(name: str, facts: dict[str, bool | None]) -> syntax.Domain:
    """A symbol without assumptions is real. One that cannot be honoured is refused, since the claim might need it."""
    known = {fact: value for fact, value in facts.items() if value is not None}
    if known.get("complex") and known.items() <= sympy.Symbol(name, complex=True).assumptions0.items():
        return parse_domain("complex")
    honoured = {"real": True, **{fact: True for fact in ("integer", "even", "odd", "nonzero") if known.get(fact)}}
    signs = [sign for sign in _SIGNS if known.get(sign) or known.get(f"extended_{sign}")]
    honoured |= dict.fromkeys(signs[:1], True) | ({"nonzero": True} if known.get("zero") is False else {})
    lost = known.items() - sympy.Symbol(name, **honoured).assumptions0.items()
    if known.get("complex") and not known.get("real"):
        lost = {("complex", True)}
    if lost:
        listed = ", ".join(f"{fact}={value}" for fact, value in sorted(lost, key=lambda item: (not item[1], item))[:3])
        raise Untranslatable(
            f"{name} has assumptions that no domain here expresses: {listed}", "state them as relations"
        )
    domain = (_SIGNS[signs[0]] if signs else ("real", "int"))["integer" in honoured]
    conditions = {
        "mod(t, 2) = 0": "even" in honoured,
        "mod(t, 2) = 1": "odd" in honoured,
        "t != 0": "nonzero" in honoured and not signs and "odd" not in honoured,
    }
    condition = " and ".join(text for text, applies in conditions.items() if applies)
    return parse_domain(f"{{t in {domain}: {condition}}}" if condition else domain)


def _exact(node: Any) -> Any:
    """A float is the decimal that was typed, which Python's shortest spelling of it gives back."""
    if not isinstance(node, sympy.Float):
        return node
    value = Fraction(repr(float(node)) if sympy.Float(float(node)) == node else str(node))
    return sympy.Rational(value.numerator, value.denominator)


def _rational(value: Fraction) -> Expr:
    if value < 0:
        return Unary("-", _rational(-value))
    if value.denominator > 1:
        return Binary("/", _rational(Fraction(value.numerator)), _rational(Fraction(value.denominator)))
    return syntax.Number(value, str(value))


def _plus(left: Expr, right: Expr) -> Expr:
    return Binary("-", left, right.operand) if isinstance(right, Unary) else Binary("+", left, right)


def _chain(operator: str, operands: Iterable[Expr]) -> Expr:
    return reduce(lambda left, right: Binary(operator, left, right), operands)


def _partial_operations(relation: Any) -> int:
    partial = (sympy.log, sympy.tan, sympy.asin, sympy.acos, sympy.atanh, sympy.gamma, sympy.factorial, sympy.Mod)
    powers = [power for power in relation.atoms(sympy.Pow) if not (power.exp.is_Integer and power.exp >= 0)]
    return len(powers) + len(relation.atoms(*partial))
