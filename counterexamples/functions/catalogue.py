"""Reads the families, and fits them to the functions that a claim is about."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import cycle, islice, product, zip_longest
from pathlib import Path
from typing import Final, NamedTuple

from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression, read_file
from lemmacheck.claims.syntax.traversal import rewrite
from lemmacheck.counterexamples.numeric.templates import Template

#: Names more files of families, separated as in PATH. Theirs are tried first.
VARIABLE: Final = "LEMMACHECK_FAMILIES"
_BUILT_IN: Final = Path(__file__).with_name("catalogue.claims")
#: Two functions come from different families only among this many of the first that suit each.
_MIXED: Final = 12
_BEFORE_CONSTANTS: Final = 2

#: Whether some member of a family may meet what a claim says of that function alone.
Admits = Callable[[str, Template], bool]


class Family(NamedTuple):
    kind: str
    template: Template


def kind_of(domain: sets.Set) -> str:
    """Such as `int -> real -> real`: a domain without its bounds."""
    match domain := sets.unrestricted(domain):
        case sets.Functions():
            return f"{kind_of(domain.source)} -> {kind_of(domain.target)}"
        case sets.Arrays():
            return "real^" + ",".join(str(size.data) if size.op == "num" else "n" for size in domain.shape)
    return str(domain.sort) if domain.sort in (INT, REAL) else "other"


def _family(problem: syntax.Problem) -> Family:
    bindings = [b for clause in problem.claim.clauses if isinstance(clause, syntax.Given) for b in clause.bindings]
    members = [clause.value for clause in problem.claim.clauses if isinstance(clause, syntax.Let)]
    if not bindings or len(members) != 1 or problem.definitions:
        raise InputError(
            problem.claim.place,
            "this is no family",
            "give its parameters and then its kind of function, and write one `let member = ...` without definitions",
        )
    *parameters, function = bindings
    template = Template(show(members[0]), {b.name: show(b.domain) for b in parameters})
    return Family(kind_of(lower(problem).givens[function.name].domain), template)


@cache
def _read(path: Path) -> list[Family]:
    document = read_file(path, [Path(path.absolute().anchor)])  # The user's own file may include any other.
    if document.errors:
        raise document.errors[0]
    return [_family(problem) for problem in document.problems]


def families() -> list[Family]:
    """Raises InputError if a user's file is faulty."""
    extra = [Path(name) for name in os.environ.get(VARIABLE, "").split(os.pathsep) if name]
    return [family for path in (*extra, _BUILT_IN) for family in _read(path)]


def _through(template: Template, projection: str) -> Template:
    """A function of a number as one of a vector."""
    function = parse_expression(template.text)
    if not isinstance(function, syntax.Lambda):
        return Template(f"x => ({template.text})({projection.format(x='x')})", template.parameters)
    (name,), inner = function.parameters, parse_expression(projection.format(x=function.parameters[0]))
    body = rewrite(function.body, lambda node: inner if node == syntax.Name(name) else node)
    return Template(f"{name} => {show(body)}", template.parameters)


def templates_for(domain: sets.Set) -> list[Template]:
    source, _, target = kind_of(domain).partition(" -> ")
    target = target.removesuffix("int") + "real" * target.endswith("int")
    own = [template for kind, template in families() if kind == f"{source.replace('^n', '^2')} -> {target}"]
    if not source.startswith("real^") or "," in source or target != "real":
        return own
    scalar = [template for kind, template in families() if kind == "real -> real"]
    lifted = [_through(template, projection) for template in scalar for projection in ("{x}[1]", "sum({x})")]
    return [*lifted[1:6], *own, *lifted[7::2]]


def assignments(functions: Mapping[str, sets.Set], admits: Admits = lambda *_: True) -> Iterator[dict[str, Template]]:
    """A family for each function. One member for all, or its multiples, takes turns with mixes."""
    choices = {name: templates_for(domain) for name, domain in functions.items()}
    if len(choices) <= 1:
        yield from (dict(zip(choices, chosen, strict=True)) for chosen in product(*choices.values()))
        return
    leaders = {kind_of(domain): name for name, domain in reversed(list(functions.items()))}
    alike = _alike(choices, admits) if len(leaders) == 1 else iter(())
    for pair in zip_longest(alike, _mixes(choices, admits)):
        yield from filter(None, pair)


def _alike(choices: Mapping[str, list[Template]], admits: Admits) -> Iterator[dict[str, Template]]:
    leader, *others = choices
    for template in choices[leader]:
        if all(admits(name, template) for name in choices):
            yield {leader: template, **dict.fromkeys(others, Template(leader))}
            yield {leader: template, **dict.fromkeys(others, Template(f"x => c*{leader}(x)", {"c": "(1, inf)"}))}


def _mixes(choices: Mapping[str, list[Template]], admits: Admits) -> Iterator[dict[str, Template]]:
    """By the sum of their ranks among the families that are admitted. Constants seldom help in a mix, so they wait."""

    def admitted(name: str, rank: int) -> Template | None:
        first, *others = choices[name]
        in_order = (*others[:_BEFORE_CONSTANTS], first, *others[_BEFORE_CONSTANTS:])
        return next(islice((template for template in in_order if admits(name, template)), rank, None), None)

    for ranks in sorted(product(range(_MIXED), repeat=min(len(choices), 3)), key=sum) if all(choices.values()) else ():
        chosen = {name: found for name, rank in zip(choices, cycle(ranks)) if (found := admitted(name, rank))}
        if len(chosen) == len(choices):
            yield chosen
