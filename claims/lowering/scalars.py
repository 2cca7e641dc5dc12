"""The built-in functions of numbers: for each, its meaning in core terms and where it has a value."""

from collections.abc import Callable
from typing import Final, NamedTuple

from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.signs import NONNEGATIVE, nonnegative, nonzero, positive, signs
from lemmacheck.claims.core.terms import (
    ONE,
    PI,
    TRUE,
    Term,
    absolute,
    and_,
    between,
    ceil,
    exp,
    floor,
    function,
    is_integer,
    ite,
    le,
    log,
    lt,
    make,
    maximum,
    named,
    not_,
    num,
    or_,
    sqrt,
)
from lemmacheck.claims.lowering.context import Context, Excuse
from lemmacheck.claims.lowering.evident import is_nonnegative
from lemmacheck.claims.lowering.values import Value


class Scalar(NamedTuple):
    """`labelled` functions keep their name on the core term, for the searches' sake."""

    meaning: Callable[..., Term]
    defined: Callable[..., Term] | None = None
    labelled: bool = True
    arity: int = 1
    excuse: Excuse | None = None


_NOT_WHOLE: Final = Excuse("Only natural numbers have factorials: write `gamma(x + 1)`.", lambda x: not_(is_integer(x)))
_NEWTON: Final = "In `binomial(n, k)`, k is an integer, and n a natural number or a literal: write the product instead."


def _primitive(op: str, defined: Callable[[Term], Term] | None = None) -> Scalar:
    return Scalar(lambda x: make(op, x), defined, labelled=False)


def _asin(x: Term) -> Term:
    return 2 * make("atan", x / (1 + sqrt(1 - x**2)))


def _sigmoid(x: Term) -> Term:
    return 1 / (1 + exp(-x))


def _normal_cdf(x: Term) -> Term:
    return named("normal_cdf", (1 + make("erf", x / sqrt(2))) / 2, x)


def _factorial(n: Term) -> Term:
    return make("gamma", n + 1)


def _binomial(n: Term, k: Term) -> Term:
    if n.op == "num" and (n.sort != INT or n.data < 0):
        return ite(le(0, k), make("prod", ONE, floor(k), function([INT], lambda j: (n + 1 - j) / j)), 0)
    return ite(between(0, k, n), _factorial(n) / (_factorial(k) * _factorial(n - k)), 0)


def binomial(context: Context, upper: Value, lower: Value) -> Value:
    """Newton's coefficient. The factorials that provers know say it only where n is a natural number, or k < 0."""

    def defined(n: Term, k: Term) -> Term:
        if n.op == "num":
            return is_integer(k)
        context.reliances += 1
        in_triangle = TRUE if is_nonnegative(n, [*context.hypotheses, *context.guards]) else or_(le(0, n), lt(k, 0))
        return and_(is_integer(n), is_integer(k), in_triangle)

    def entry(n: Term, k: Term) -> Term:
        return named("binomial", _binomial(n, k), n, k)

    return context.entrywise(entry, upper, lower, defined=defined, excuse=Excuse(_NEWTON, lambda *_: TRUE))


SCALARS: Final[dict[str, Scalar]] = {
    "abs": _primitive("abs"),
    "floor": _primitive("floor"),
    "exp": _primitive("exp"),
    "log": _primitive("log", positive),
    "sin": _primitive("sin"),
    "cos": _primitive("cos"),
    "atan": _primitive("atan"),
    "erf": _primitive("erf"),
    "gamma": _primitive("gamma", lambda x: or_(positive(x), lt(floor(x), x))),
    "sign": Scalar(lambda x: ite(lt(0, x), 1, ite(lt(x, 0), -1, 0)), labelled=False),
    "ceil": Scalar(ceil, labelled=False),
    "sqrt": Scalar(sqrt, nonnegative, labelled=False),
    "log2": Scalar(lambda x: log(x) / log(2), positive, labelled=False),
    "log10": Scalar(lambda x: log(x) / log(10), positive, labelled=False),
    "tan": Scalar(lambda x: make("sin", x) / make("cos", x), lambda x: nonzero(make("cos", x))),
    "asin": Scalar(_asin, lambda x: between(-1, x, 1)),
    "acos": Scalar(lambda x: PI / 2 - _asin(x), lambda x: between(-1, x, 1)),
    "sinh": Scalar(lambda x: (exp(x) - exp(-x)) / 2),
    "cosh": Scalar(lambda x: (exp(x) + exp(-x)) / 2),
    "tanh": Scalar(lambda x: 1 - 2 / (1 + exp(2 * x))),
    "asinh": Scalar(lambda x: log(x + sqrt(1 + x**2))),
    "atanh": Scalar(lambda x: (log(1 + x) - log(1 - x)) / 2, lambda x: and_(lt(-1, x), lt(x, 1))),
    "erfc": Scalar(lambda x: 1 - make("erf", x)),
    "factorial": Scalar(_factorial, lambda n: and_(is_integer(n), nonnegative(n)), excuse=_NOT_WHOLE),
    "mod": Scalar(lambda a, b: a - b * floor(a / b), lambda _, b: nonzero(b), labelled=False, arity=2),
    "relu": Scalar(lambda x: maximum(x, num(0)), labelled=False),
    "leaky_relu": Scalar(lambda x, slope: ite(lt(x, 0), slope * x, x), labelled=False, arity=2),
    "elu": Scalar(lambda x: ite(lt(x, 0), exp(x) - 1, x)),
    "sigmoid": Scalar(_sigmoid),
    "softplus": Scalar(lambda x: log(1 + exp(x))),
    "silu": Scalar(lambda x: x * _sigmoid(x)),
    "gelu": Scalar(lambda x: x * _normal_cdf(x)),
    "normal_cdf": Scalar(_normal_cdf, labelled=False),
    "normal_pdf": Scalar(lambda x: exp(-(x**2) / 2) / sqrt(2 * PI)),
}


def raised(base: Term, exponent: Term) -> Term:
    """A power. The square of a norm is written as the sum of squares that it is."""
    if base.op == "pow" and base.args[1].op == exponent.op == "num" and signs(base.args[0]) <= NONNEGATIVE:
        combined = base.args[1] * exponent
        if combined.sort == INT:
            return base.args[0] ** combined
    return base**exponent


def power_defined(base: Term, exponent: Term) -> Term:
    if exponent.op == "num" and exponent.sort != INT:
        return nonnegative(base) if exponent.data > 0 else positive(base)
    return and_(or_(nonnegative(base), is_integer(exponent)), or_(nonzero(base), nonnegative(exponent)))


def magnitude(x: Term) -> Term:
    return x if signs(x) <= NONNEGATIVE else absolute(x)
