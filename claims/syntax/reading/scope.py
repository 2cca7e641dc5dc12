"""Checks that every name is declared, and that each clause uses only the names open to it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from lemmacheck.claims import syntax
from lemmacheck.claims.errors import Doubt, InputError, Place
from lemmacheck.claims.syntax import Claim, Clause, Definition, Name, Node
from lemmacheck.claims.syntax.builtins import DOMAINS, NAMES, PROPERTIES, hidden_domain
from lemmacheck.claims.syntax.reading import hints
from lemmacheck.claims.syntax.traversal import NodeT, declared_names, free_names, rewrite, walk, walk_scoped

_OTHER_SPELLINGS = {"ln": "log", "ᵀ": "transpose"} | {
    spelling: plain for plain in ("true", "false", "inf") for spelling in (plain.title(), plain.upper())
}
_MAY_RESPELL = re.compile("|".join(_OTHER_SPELLINGS))
_MAY_TRANSPOSE = re.compile(r"\bT\b|ᵀ")
_MOST_COMPARED = 500
_LAWS = ("normal", "uniform", "uniform_sphere", "bernoulli", "rademacher", "categorical", "discrete", "iid")
_SET_VALUED = ("complex", "interval", "intersection", "laws", "networks", "spectrum", "subsets", "union")
_CONSTANTS = {"e": "Euler's number", "pi": "the constant 3.14…"}
#: Nobody writes `1e-3` for a product, so only other mantissas are in doubt.
_SCIENTIFIC = re.compile(r"(?!1[eE])([0-9.]+)([eE](?:[0-9]+)?)([-+][0-9]+)?")


def respell(node: NodeT, text: str, definitions: Collection[str]) -> NodeT:
    """`node`, read from `text`, with `ln` as `log` and `True` as `true`, unless those are the user's own names."""
    if isinstance(node, Claim | Definition) and _MAY_TRANSPOSE.search(text):
        node, text = _with_transposes(node, definitions), "ᵀ" + text
    if not _MAY_RESPELL.search(text):
        return node
    wanted = {name: _OTHER_SPELLINGS[name] for name in free_names(node) & _OTHER_SPELLINGS.keys()}
    wanted = {name: plain for name, plain in wanted.items() if name not in definitions}
    claim_names = [*node.uses, *node.repairs] if isinstance(node, Claim) else []
    own = {name for part in walk(node) for name in _introduced(part)}

    def plain_form(part: Node) -> Node:
        if not isinstance(part, Name) or part.name not in wanted or part.name in own:
            return part
        if any(part is claim_name for claim_name in claim_names):
            return part
        plain = wanted[part.name]
        if plain in own or plain in definitions:
            message = f"`{part.name}` means the built-in `{plain}`, which a name of this file hides"
            raise InputError(part.place, message, f"rename your own `{plain}`")
        return replace(part, name=plain)

    return rewrite(node, plain_form)


def _with_transposes(node: NodeT, definitions: Collection[str]) -> NodeT:
    """`A^T` and `Aᵀ` as calls, unless `T` or `Aᵀ` is a name of the user's."""
    own = {*definitions, *(name for part in walk(node) for name in _introduced(part))}
    claim_names = [*node.uses, *node.repairs, *node.same_cause] if isinstance(node, Claim) else []

    def transposed(array: syntax.Expr, place: Place) -> syntax.Expr:
        return syntax.Call(Name("ᵀ", place=place), (array,), place=place)

    def raised(array: syntax.Expr, exponent: syntax.Expr) -> syntax.Expr | None:
        """`^T` binds like an index, so `A^T[i]` and `A^T^k` start with the transpose."""
        match exponent:
            case Name("T"):
                return transposed(array, exponent.place)
            case syntax.Index(head) if start := raised(array, head):
                return replace(exponent, array=start)
            case syntax.Binary("^", head) if start := raised(array, head):
                return replace(exponent, left=start)
        return None

    def plain_form(part: Node) -> Node:
        match part:
            case Name(name) if name[1:].endswith("ᵀ") and name not in own and all(part is not c for c in claim_names):
                return transposed(replace(part, name=name[:-1]), part.place)
            case syntax.Binary("^", array, exponent) if "T" not in own:
                return raised(array, exponent) or part
        return part

    return rewrite(node, plain_form)


def _introduced(node: Node) -> tuple[str, ...]:
    if isinstance(node, syntax.Lambda | Definition):
        return node.parameters or ()
    return (node.name,) if isinstance(node, syntax.Binding | syntax.Let | syntax.Take) else ()


@dataclass(frozen=True)
class _Local:
    """A name that a clause declares.

    `givens` are the `given` names on which its value depends, and `step` is the obtained or taken one, if any.
    """

    clause: Clause
    givens: frozenset[str]
    step: str = ""


@dataclass
class Scope:
    """The names in sight inside one definition or claim. Each check raises its first error."""

    definitions: Mapping[str, Definition | None]
    suggest: bool
    """Whether an undeclared name is worth comparing with the declared ones."""
    needed: set[str] = field(default_factory=set)
    """The definitions and built-in names mentioned so far."""
    locals: dict[str, _Local] = field(default_factory=dict)
    later_givens: set[str] = field(default_factory=set)
    limits: list[syntax.Limit] = field(default_factory=list)

    def check_definition(self, definition: Definition) -> None:
        self._locals_in(definition)
        if definition.name.lower() in DOMAINS and _is_set(definition.body, self.definitions):
            raise InputError(definition.place, *hidden_domain(definition.name))

    def check_claim(self, claim: Claim) -> None:
        givens = [
            binding for clause in claim.clauses if isinstance(clause, syntax.Given) for binding in clause.bindings
        ]
        self.later_givens = {binding.name for binding in givens}
        shown = False
        for clause in claim.clauses:
            if shown and isinstance(clause, syntax.Assume):
                hint = "move it up, above the first `show`; or is a claim's first line missing?"
                raise InputError(clause.place, "this `assume` comes after a `show`", hint)
            shown = shown or isinstance(clause, syntax.Show)
            self._check_clause(clause)
        for clause in claim.clauses:
            if isinstance(clause, syntax.Induct):
                self._require_given(clause.name, clause.place, "`induct`")
        _check_takes(claim.clauses)
        if claim.family:
            self._check_clause(syntax.Given((claim.family,), place=claim.family.place))
        self._check_witness(claim.witness, claim.family)
        self._check_fixed_domains(givens)

    def _check_clause(self, clause: Clause) -> None:
        mentioned = self._locals_in(clause)
        self._refuse_assuming_of_constants(clause)
        from_proof = next((name for name in mentioned if self.locals[name.name].step), None)
        if from_proof and isinstance(clause, syntax.Given | syntax.Assume | syntax.Show):
            raise self._belongs_to_proof(from_proof, "the statement")
        for name in declared_names(clause):
            earlier = self.locals.get(name)
            # The name of an `exists` may well be that of an earlier step, and `take` has no choice of name.
            if earlier and (not isinstance(clause, syntax.Take) or isinstance(earlier.clause, syntax.Given)):
                message = f"`{name}` is already declared, on line {earlier.clause.place.line}"
                raise InputError(clause.place, message, "rename one of them; or is a claim's first line missing?")
            if isinstance(clause, syntax.Given):
                self.locals[name] = _Local(clause, frozenset({name}))
            elif isinstance(clause, syntax.Let):
                step = self.locals[from_proof.name].step if from_proof else ""
                self.locals[name] = _Local(clause, self._givens_of({used.name for used in mentioned}), step)
            else:
                self.locals[name] = _Local(clause, frozenset(), name)

    def _locals_in(self, node: Node) -> list[Name]:
        """Look up every free name of `node`, and return those that clauses declare."""
        found = []
        for part, bound in walk_scoped(node):
            if isinstance(part, syntax.Members):
                self._require_declared_domain(part.set, bound)
            elif isinstance(part, Name) and part.name not in bound:
                if part.name in self.locals:
                    found.append(part)
                elif part.name in self.later_givens:
                    message = f"`{part.name}` is used before the `given` that declares it"
                    raise InputError(part.place, message, "move that `given` up")
                elif part.name in self.definitions or part.name in NAMES:
                    self.needed.add(part.name)
                else:
                    raise self._undeclared(part, bound)
            elif isinstance(part, syntax.Number) and (scientific := _SCIENTIFIC.fullmatch(part.text)):
                mantissa, name, rest = scientific.groups("")
                if name in bound or self._is_declared(name):
                    message = f"`{part.text}` can be read two ways: `{mantissa}*{name}{rest}` or "
                    message += f"`{mantissa}*10^({name[1:] or rest})`"
                    raise InputError(part.place, message, "write the one that you mean", Doubt("exponent"))
            elif isinstance(part, syntax.Limit):
                if part.variable in bound:
                    message = f"a limit moves a `given` name, but `{part.variable}` is bound inside this term"
                    raise InputError(part.place, message, f"declare it with `given {part.variable} in D` alone")
                self._require_given(part.variable, part.place, "a limit")
                if part.variable in self._givens_of(free_names(part.point) - bound):
                    message = f"the point that `{part.variable}` approaches depends on `{part.variable}`"
                    raise InputError(part.point.place, message, "declare the point with a `given` of its own")
                self.limits.append(part)
        return found

    def _require_declared_domain(self, term: syntax.Expr, bound: frozenset[str]) -> None:
        head = term.function if isinstance(term, syntax.Call) else term
        if isinstance(head, Name) and not (self._is_declared(head.name) or head.name in {*bound, *self.later_givens}):
            known = [*DOMAINS, *_SET_VALUED]
            if head.name not in (*known, *_LAWS):
                hint = hints.did_you_mean(head.name, known, f"write {hints.listed(sorted(known))}, or define it")
                raise InputError(head.place, f"`{hints.shortened(head.name)}` is not a domain", hint)

    def _is_declared(self, name: str) -> bool:
        return name in self.locals or name in self.definitions

    def _refuse_assuming_of_constants(self, clause: Clause) -> None:
        """`assume e > 0` and `0 < pi < 1 implies …` are about a variable whose `given` was forgotten."""
        for part, bound in walk_scoped(clause):
            match part:
                case syntax.Assume(hypothesis) | syntax.Binary("implies", hypothesis):
                    for link in _links(hypothesis):
                        names = free_names(link) - {"abs", "inf"}
                        name = min(names, default="")
                        if len(names) == 1 and name in _CONSTANTS.keys() - bound and not self._is_declared(name):
                            message = f"`{name}` is {_CONSTANTS[name]} here, so there is nothing to assume about it"
                            hint = f"for a variable, write `given {name} in real` above; for a known fact, use `have`"
                            uses = (
                                use.place for use, inner in walk_scoped(link) if use == Name(name) and name not in inner
                            )
                            raise InputError(hypothesis.place, message, hint, Doubt("constant", tuple(uses)))

    def _givens_of(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset[str]().union(*(self.locals[name].givens for name in names if name in self.locals))

    def _require_given(self, name: str, place: Place, user: str) -> None:
        if name not in self.locals or not isinstance(self.locals[name].clause, syntax.Given):
            givens = [known for known, local in self.locals.items() if isinstance(local.clause, syntax.Given)]
            hint = hints.did_you_mean(name, givens, f"declare it in the claim with `given {name} in D`")
            raise InputError(place, f"{user} needs a `given` name, and `{name}` is not one", hint)

    def _check_witness(self, witness: tuple[syntax.Let, ...], family: syntax.Binding | None) -> None:
        valued = {family.name} if family else set()
        for entry in witness:
            self._require_given(entry.name, entry.place, "a witness")
            if entry.name in valued:
                raise InputError(entry.place, f"the witness gives `{entry.name}` two values", "keep one of them")
            for name in self._locals_in(entry.value):
                if self.locals[name.name].step:
                    raise self._belongs_to_proof(name, "a witness")
                if missing := self.locals[name.name].givens - valued:
                    message = f"this needs `{min(missing)}`, to which the witness has given no value yet"
                    raise InputError(name.place, message, f"put `{min(missing)} = …` before it")
            valued.add(entry.name)

    def _check_fixed_domains(self, givens: list[syntax.Binding]) -> None:
        moving = {limit.variable for limit in self.limits}
        earlier: set[str] = set()
        for binding in givens if moving else ():
            if moved := self._givens_of(free_names(binding.domain)) & moving & earlier:
                message = f"the domain of `{binding.name}` depends on `{min(moved)}`, which a limit moves"
                raise InputError(binding.place, message, f"make `{binding.name}` a function of `{min(moved)}`")
            earlier.add(binding.name)

    def _belongs_to_proof(self, name: Name, user: str) -> InputError:
        step = self.locals[name.name].step
        through = "" if step == name.name else f"depends on `{step}`, which "
        message = f"`{name.name}` {through}belongs to the proof (line {self.locals[step].clause.place.line})"
        return InputError(name.place, f"{message}, so {user} cannot use it", "state it with `exists` instead")

    def _undeclared(self, name: Name, bound: frozenset[str]) -> InputError:
        word = hints.shortened(name.name)
        own = [*sorted(bound), *reversed(self.locals)][:_MOST_COMPARED]
        definitions = list(self.definitions) if len(self.definitions) <= _MOST_COMPARED else []
        declare = "declare it with `given`, `let` or `def`"
        if not self.suggest:
            hint = declare
        elif word in hints.FOR_UNDECLARED:
            hint = hints.FOR_UNDECLARED[word]
        elif word in PROPERTIES:
            hint = f"a property follows `is`, as in `f is {word}`"
        elif 1 < len(word) < 5 and all(letter in own for letter in word):
            hint = f"write `{'*'.join(word)}` for a product"
        elif close := hints.nearest(word, [*own, *definitions, *NAMES], cutoff=0.65):
            hint = f"did you mean {hints.listed(close)}? If not, {declare}"
        elif close := hints.nearest(word, own or definitions, cutoff=0):
            hint = f"{declare}; nearest among the declared names: {hints.listed(close, 'and')}"
        else:
            hint = declare
        return InputError(name.place, f"`{word}` is not declared", hint)


def _is_set(term: syntax.Expr, definitions: Mapping[str, Definition | None]) -> bool:
    match term:
        case syntax.Call(inner) | syntax.Binary("^", inner) | syntax.Conditional(_, inner):
            return _is_set(inner, definitions) and (inner != Name("complex") or not isinstance(term, syntax.Call))
        case Name(name) if definition := definitions.get(name):
            return _is_set(definition.body, {**definitions, name: None})
    return isinstance(term, syntax.SetOf) or (isinstance(term, Name) and term.name in (*_SET_VALUED, "real"))


def _links(hypothesis: syntax.Expr) -> Iterator[syntax.Expr]:
    """The single comparisons and memberships that a hypothesis asserts."""
    match hypothesis:
        case syntax.Binary("and", left, right):
            yield from (*_links(left), *_links(right))
        case syntax.Comparison(operands):
            yield from map(syntax.Vector, pairwise(operands))
        case syntax.Member():
            yield hypothesis


def _check_takes(clauses: tuple[Clause, ...]) -> None:
    waiting = [_leading_exists(clause.proposition) for clause in clauses if isinstance(clause, syntax.Show)]
    for clause in clauses:
        if isinstance(clause, syntax.Take):
            names = next((names for names in waiting if names[:1] == [clause.name]), None)
            if names is None:
                heads = [names[0] for names in waiting if names]
                hint = f"the next name to take is {hints.listed(heads)}" if heads else "use `let` to name a term"
                raise InputError(
                    clause.place, f"no `show` has `exists {clause.name}` as its next leading `exists`", hint
                )
            del names[0]


def _leading_exists(proposition: syntax.Expr) -> list[str]:
    names = []
    while isinstance(proposition, syntax.Quantifier) and proposition.kind == "exists":
        names += [binding.name for binding in proposition.bindings]
        proposition = proposition.body
    return names
