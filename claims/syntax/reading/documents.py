"""Joins a file to those that it includes, to its networks, and to the claims and facts that its claims name.

A certificate holds its statements whole, so none of this runs in a replay.
"""

import gc
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.lowering.values import Mismatch
from lemmacheck.claims.syntax import Call, Claim, Definition, Document, Name, Node, Problem, Text
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import hints
from lemmacheck.claims.syntax.reading.linking import Entry, Linker, Module, arrows
from lemmacheck.claims.syntax.reading.loading import load, require_inside
from lemmacheck.claims.syntax.reading.outline import Draft, Outline, read_outline
from lemmacheck.claims.syntax.reading.printed import make_problem
from lemmacheck.claims.syntax.reading.problems import dependency_order
from lemmacheck.claims.syntax.reading.scope import Scope
from lemmacheck.claims.syntax.reading.source import normalise
from lemmacheck.claims.syntax.reading.statements import TEXT
from lemmacheck.claims.syntax.traversal import NodeT, free_names, rewrite, walk
from lemmacheck.claims.theories import files, networks

MAX_INCLUDE_DEPTH = 50

#: Is told of each include and network before it is read.
Notice = Callable[[Path], None]

#: Gives the names of the library's facts. That is slow, so it is called only for a name that is no claim's.
FactNames = Callable[[], Collection[str]]


class DocumentLinker(Linker):
    """Reads one file, and once each file that it includes. Whatever they name must lie in one of `roots`.

    Without roots the text is not from a file: it includes nothing, and its networks are for the caller to supply.
    """

    def __init__(self, roots: Sequence[Path], facts: FactNames, notice: Notice | None) -> None:
        super().__init__()
        self.roots, self.facts, self._notice = roots, facts, notice
        self.sources: dict[str, str] = {}
        self.named_files: dict[str, None] = {}
        self.finished: dict[str, Module] = {}
        self.reading: list[str] = []
        self._folders: dict[str, Path | None] = {}
        self._top = Place()

    def document(self, text: str, file: str, folder: Path | None) -> Document:
        self._top = Place(file)
        outline, module = self._read(text, file, folder)
        problems = [problem for problem in module.claims.values() if problem]
        ranks = {name: rank for rank, name in enumerate(self.sources)}
        self.errors.sort(key=lambda error: (ranks.get(error.place.file, len(ranks)), error.place.line))
        return Document(
            file,
            outline.headings.get("paper", ""),
            outline.headings.get("source", ""),
            problems=tuple(problem for problem in problems if problem.claim.place.file == file),
            included=tuple(problem for problem in problems if problem.claim.place.file != file),
            definitions={name: definition for name, definition in module.definitions.items() if definition},
            unreadable=tuple(name for name, problem in module.claims.items() if not problem),
            errors=tuple(self.errors),
            sources=self.sources,
            named_files=tuple(self.named_files),
        )

    def _read(self, text: str, file: str, folder: Path | None) -> tuple[Outline, Module]:
        self.sources[file], self._folders[file] = text, folder
        self.reading.append(os.path.realpath(file))
        module = self.link(outline := read_outline(text, file))
        self.reading.pop()
        return outline, module

    def _include(self, module: Module, include: Text) -> None:
        if (folder := self._folders[include.place.file]) is None:
            super()._include(module, include)
        else:
            self._merge(module, self._included(include, folder))

    def _included(self, include: Text, folder: Path) -> Module:
        place, written = include.place, include.value
        if not written.endswith(".claims") or Path(written).anchor:
            hint = 'write a path from this file, such as `include "common.claims"`'
            raise InputError(place, "an included path is relative and ends in `.claims`", hint)
        path = folder / written
        self._admit(path, place)
        if not os.path.isfile(path):
            raise InputError(place, f"there is no file `{path}`", "the path starts from the folder of this file")
        identity = os.path.realpath(path)
        if identity in self.reading:
            cycle = arrows([Path(name).name for name in self.reading[self.reading.index(identity) :]])
            raise InputError(place, f"the includes form a cycle: {cycle}", "move what they share to another file")
        if len(self.reading) > MAX_INCLUDE_DEPTH:
            raise InputError(place, f"includes are nested more than {MAX_INCLUDE_DEPTH} deep", "include them directly")
        if identity not in self.finished:
            self.finished[identity] = self._read(load(path), str(path), path.parent)[1]
        return self.finished[identity]

    def _admit(self, path: Path, place: Place) -> None:
        require_inside(path, self.roots, place)
        if self._notice and str(path) not in self.named_files:
            self._notice(path)
        self.named_files[str(path)] = None

    def _admit_networks(self, tree: Node, text: str) -> None:
        """Wherever such a string stands, and whether or not its value is ever needed."""
        if self.roots and any(ending in text for ending in files.ENDINGS):
            for node in walk(tree):
                if isinstance(node, Text) and node.value.endswith(files.ENDINGS) and not Path(node.value).anchor:
                    self._admit(Path(node.place.file).parent / node.value, node.place)

    def _rebased(self, tree: NodeT, known: Collection[str]) -> NodeT:
        """With its networks' paths from the file that is checked, since a statement tells files apart by path."""
        here, top = Path(tree.place.file).parent, Path(self._top.file).parent
        if here == top or not here.is_relative_to(top) or "network" in known or "network" not in free_names(tree):
            return tree

        def moved(node: Node) -> Node:
            if isinstance(node, Call) and node.function == Name("network") and (path := files.path_in(node)):
                text = Text((here.relative_to(top) / path.value).as_posix(), place=self._top)
                return replace(node, arguments=(text,))
            return node

        return rewrite(tree, moved)

    def _require_readable_networks(self, problem: Problem) -> None:
        """Now, so that an unsupported operator is an error however short the time limit of a claim is."""
        for call, path in files.calls(problem) if self.roots else ():
            if path.value.endswith(".onnx"):
                try:
                    for weights in files.weight_paths(path):
                        self._admit(weights, path.place)
                    networks.load(path)
                except Mismatch as mismatch:
                    raise InputError(call.place, *mismatch.args) from None

    def _merge(self, module: Module, included: Module) -> None:
        for name, definition in included.definitions.items():
            self._define(module, name, definition)
        module.needs |= included.needs
        module.builtins |= included.builtins
        for name, problem in included.claims.items():
            if self._claim_name(module, name, included.claim_places[name]):
                module.claims[name] = problem

    def _resolved(self, tree: Entry, text: str, scope: Scope) -> Entry:
        tree = super()._resolved(tree, text, scope)
        self._admit_networks(tree, text)
        if isinstance(tree, Definition) and (rebased := self._rebased(tree, scope.definitions)) is not tree:
            return replace(rebased, text=show(rebased))
        return tree

    def _problem(self, module: Module, draft: Draft) -> Problem | None:
        if (problem := super()._problem(module, draft)) is None:
            return None
        if (rebased := self._rebased(problem.claim, module.definitions)) is not problem.claim:
            problem = replace(problem, claim=make_problem(rebased, problem.definitions).claim)
        try:
            self._require_readable_networks(problem)
        except InputError as error:
            self.errors.append(error)
            return None
        return problem

    def _add_claims(self, module: Module, drafts: list[Draft]) -> dict[str, Claim]:
        own = super()._add_claims(module, drafts)
        self._check_references(module, {name: self._link_facts(module, claim) for name, claim in own.items()})
        return own

    def _link_facts(self, module: Module, claim: Claim) -> Claim:
        """A claim in sight hides a fact of its name. One in a file that includes this one does not."""
        facts = tuple(used for used in claim.uses if used.name not in module.claims and used.name in self.facts())
        if not facts:
            return claim
        uses = tuple(used for used in claim.uses if used not in facts)
        if problem := module.claims[claim.name]:
            module.claims[claim.name] = replace(problem, claim=replace(problem.claim, uses=uses, facts=facts))
        return replace(claim, uses=uses, facts=facts)

    def _check_references(self, module: Module, own: dict[str, Claim]) -> None:
        def refuse(names: Iterable[str], error: InputError) -> None:
            self.errors.append(error)
            module.claims.update(dict.fromkeys(names))

        for claim in own.values():
            for other in claim.uses:
                if other.name not in module.claims:
                    refuse([claim.name], self._unknown_premise(module, other))
            for other in (*claim.repairs, *claim.same_cause):
                if other.name not in module.claims:
                    candidates = module.claims if self._suggest else ()
                    hint = hints.did_you_mean(other.name, candidates, "add that claim, or `include` its file")
                    refuse([claim.name], InputError(other.place, f"there is no claim `{other.name}`", hint))
            for other in claim.repairs:
                if other.name == claim.name:
                    refuse(
                        [claim.name], InputError(other.place, "a claim cannot repair itself", "name the failed claim")
                    )

        def circular(cycle: list[str]) -> None:
            place = next(used.place for used in own[cycle[-1]].uses if used.name == cycle[0])
            refuse(cycle, InputError(place, f"`uses` forms a cycle: {arrows(cycle)}", "remove one of these `uses`"))

        dependency_order(own, lambda name: [used.name for used in own[name].uses if used.name in own], circular)

    def _unknown_premise(self, module: Module, used: Name) -> InputError:
        candidates = [*module.claims, *self.facts()] if self._suggest else ()
        otherwise = "add that claim, `include` its file, or search the library with `lemmacheck facts WORD`"
        hint = hints.did_you_mean(used.name, candidates, otherwise)
        return InputError(used.place, f"there is no claim or fact `{used.name}`", hint)


def read_file(
    path: Path, roots: Sequence[Path] = (), facts: FactNames = tuple, notice: Notice | None = None
) -> Document:
    """The file and those that it includes. Bad input is reported in the document's `errors`, never raised.

    It may name only files that lie in its own folder or in one of `roots`. `uses` may name `facts` too.
    """
    try:
        require_inside(path, [path.parent, *roots], Place(str(path)))
        text = load(path)
    except InputError as error:
        return Document(str(path), errors=(error,))
    return read_text(text, str(path), path.parent, roots, facts, notice)


def read_text(
    text: str,
    file: str = TEXT,
    folder: Path | None = None,
    roots: Sequence[Path] = (),
    facts: FactNames = tuple,
    notice: Notice | None = None,
) -> Document:
    """Like `read_file`. Includes start from `folder`, and are errors without one."""
    try:
        text = normalise(text, file)
    except InputError as error:
        return Document(file, errors=(error,))
    # Trees hold no cycles, and searching them for some would take two fifths of the time on a large file.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return DocumentLinker([folder, *roots] if folder else [], facts, notice).document(text, file, folder)
    finally:
        if collecting:
            gc.enable()
