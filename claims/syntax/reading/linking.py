"""Joins each claim of one text to the definitions that it names. This is all the linking that a replay needs."""

from dataclasses import dataclass, field, replace
from typing import TypeVar

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.syntax import Claim, Definition, Problem, Text
from lemmacheck.claims.syntax.reading import hints
from lemmacheck.claims.syntax.reading.outline import Draft, Outline
from lemmacheck.claims.syntax.reading.problems import dependency_order, in_statement
from lemmacheck.claims.syntax.reading.scope import Scope, respell

Entry = TypeVar("Entry", Claim, Definition)


@dataclass
class Module:
    """Everything in sight in one file, what it includes too. A name whose value is None could not be read.

    `needs` has the definitions that each definition mentions, and `builtins` a definition that uses each built-in.
    """

    definitions: dict[str, Definition | None] = field(default_factory=dict)
    needs: dict[str, list[str]] = field(default_factory=dict)
    builtins: dict[str, Definition] = field(default_factory=dict)
    claims: dict[str, Problem | None] = field(default_factory=dict)
    claim_places: dict[str, Place] = field(default_factory=dict)


class Linker:
    """Bad input is noted in `errors`, and costs only the definitions and claims that rest on it."""

    def __init__(self) -> None:
        self.errors: list[InputError] = []

    @property
    def _suggest(self) -> bool:
        """Looking for the nearest name is slow, and nobody reads past so many errors."""
        return len(self.errors) < 100

    def link(self, outline: Outline) -> Module:
        module = Module()
        self.errors += outline.errors
        for include in outline.includes:
            try:
                self._include(module, include)
            except InputError as error:
                self.errors.append(error)
        self._add_definitions(module, outline)
        self._add_claims(module, outline.drafts)
        return module

    def _include(self, module: Module, include: Text) -> None:
        hint = "save this text as a file, and check that"
        raise InputError(include.place, "`include` needs a file to start from", hint)

    def _resolved(self, tree: Entry, text: str, scope: Scope) -> Entry:
        tree = respell(tree, text, scope.definitions)
        if isinstance(tree, Claim):
            scope.check_claim(tree)
        else:
            scope.check_definition(tree)
        return tree

    def _define(self, module: Module, name: str, definition: Definition | None) -> None:
        earlier = module.definitions.setdefault(name, definition)
        if earlier is not definition:
            module.definitions[name] = None
            if earlier and definition:
                self.errors.append(_repeated(name, "definition", definition.place, earlier.place))

    def _claim_name(self, module: Module, name: str, place: Place) -> bool:
        """Whether the claim at `place` has `name` to itself. Of two claims with one name, the first keeps it."""
        first = module.claim_places.setdefault(name, place)
        if first != place:
            self.errors.append(_repeated(name, "claim", place, first))
        return first == place

    def _add_definitions(self, module: Module, outline: Outline) -> None:
        known = module.definitions
        for definition in outline.definitions:
            self._define(module, definition.name, definition)
        known |= dict.fromkeys(sorted(outline.broken_definitions))
        # A problem has one name space, in which a definition would capture the built-in of an included one.
        for name, user in module.builtins.items():
            if hiding := known.get(name):
                message = f"this hides the built-in `{name}`, which `{user.name}` in {user.place.file} uses"
                self.errors.append(InputError(hiding.place, message, "rename it"))
                known[name] = None
        for definition in outline.definitions:
            self._check_definition(module, definition)

        def mutual_recursion(cycle: list[str]) -> None:
            if first := known[cycle[0]]:
                message = f"these definitions call each other: {arrows(cycle)}"
                self.errors.append(InputError(first.place, message, "merge them into one that calls itself"))
            known.update(dict.fromkeys(cycle))

        for name in dependency_order(list(known), lambda name: module.needs.get(name, ()), mutual_recursion):
            if not all(known[needed] for needed in module.needs.get(name, ())):
                known[name] = None

    def _check_definition(self, module: Module, definition: Definition) -> None:
        name, known = definition.name, module.definitions
        scope = Scope(known, self._suggest)
        try:
            definition = self._resolved(definition, definition.text, scope)
            if definition.parameters is None and name in scope.needed:
                hint = "only a definition with parameters can call itself"
                raise InputError(definition.place, f"`{name}` is defined by itself", hint)
        except InputError as error:
            self.errors.append(error)
            known[name] = None
        if known[name]:
            known[name] = definition
            module.needs[name] = sorted(needed for needed in scope.needed if needed in known and needed != name)
            module.builtins |= {needed: definition for needed in scope.needed if needed not in known}

    def _add_claims(self, module: Module, drafts: list[Draft]) -> dict[str, Claim]:
        own: dict[str, Claim] = {}
        for draft in drafts:
            claim = draft.claim
            if self._claim_name(module, claim.name, claim.place):
                own[claim.name] = claim
                module.claims[claim.name] = self._problem(module, draft) if draft.readable else None
        return own

    def _problem(self, module: Module, draft: Draft) -> Problem | None:
        known = module.definitions
        scope = Scope(known, self._suggest)
        try:
            claim = self._resolved(draft.claim, draft.text, scope)
        except InputError as error:
            self.errors.append(error)
            return None
        roots = sorted(name for name in scope.needed if name in known)
        if not all(known[name] for name in roots):
            return None
        needed = dependency_order(roots, module.needs.__getitem__)
        statement = [line for line, stated in zip(draft.lines, in_statement(claim.clauses), strict=True) if stated]
        claim = replace(claim, text="\n  ".join([claim.text, *statement]))
        return Problem(claim, {name: definition for name in needed if (definition := known[name])})


def _repeated(name: str, what: str, place: Place, first: Place) -> InputError:
    where = f"line {first.line}" + ("" if first.file == place.file else f" of {first.file}")
    return InputError(place, f"there is already a {what} `{name}`, on {where}", "rename one of them")


def arrows(names: list[str]) -> str:
    return hints.shortened(" -> ".join([*names, names[0]]))
