"""Finds a paper's statements and proofs, and which proof belongs to which statement."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lemmacheck.formats.latex.expanding import Source
from lemmacheck.formats.latex.numbering import DECLARATIONS, LEVELS, Environment, Numbering, key_values
from lemmacheck.formats.latex.references import Reference, references
from lemmacheck.formats.latex.scanning import Cursor

_COMMAND = re.compile(r"\\([A-Za-z@]+|.)", re.DOTALL)
_PROOF_ENVIRONMENT = re.compile(r"(?i:.*proof.*|pf\*?)")
_PROOF_HEADING = re.compile(r"\bproofs?\b", re.IGNORECASE)
_KINDS = ("theorem", "lemma", "proposition", "corollary")
_BACKGROUND = re.compile(
    r"\b(?:def|remark|example|assumption|notation|note|condition|problem|question|exercise|algorithm|hypothes|setting)",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Statement:
    heading: str
    number: str
    title: str
    place: str
    text: str = ""
    label: str = ""
    proofs: list["Proof"] = field(default_factory=list)
    #: The labels that a blueprint gives in `\\uses`.
    uses: list[str] = field(default_factory=list)
    #: Where it stands in the source's text.
    span: range = range(0)

    @property
    def at(self) -> str:
        return f"{self.heading} {self.number}".strip()

    @property
    def is_claim(self) -> bool:
        return self.kind != "claim" or not _BACKGROUND.search(self.heading)

    @property
    def kind(self) -> str:
        """The nearest word of the claim language."""
        return next((kind for kind in _KINDS if kind in self.heading.lower()), "claim")


@dataclass(eq=False)
class Proof:
    """An environment, or a section with the heading "Proof of …". Its text leaves out what is nested in it."""

    title: str
    follows: Statement | None = None
    inside: "Proof | None" = None
    text: str = ""
    helpers: list[Statement] = field(default_factory=list)
    uses: list[str] = field(default_factory=list)
    span: range = range(0)
    owner: Statement | None = None


@dataclass
class Paper:
    title: str = ""
    statements: list[Statement] = field(default_factory=list)
    proofs: list[Proof] = field(default_factory=list)
    labelled: dict[str, Statement] = field(default_factory=dict)
    numbered: dict[str, Statement] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def named(self, reference: Reference) -> list[Statement]:
        """A range takes in the statements between its ends, and only those of their kind if they share one."""
        ends = (
            self.labelled.get(name) or self.numbered.get(name.lower()) for name in (reference.first, reference.last)
        )
        first, last = ends
        if not first or not last or first is last:
            return list(dict.fromkeys(filter(None, (first, last))))
        between = self.statements[self.statements.index(first) + 1 : self.statements.index(last)]
        return [first, *(s for s in between if s.heading == first.heading or first.heading != last.heading), last]

    def mentioned(self, text: str) -> Iterator[Statement]:
        return (statement for reference in references(text) for statement in self.named(reference))


@dataclass
class _Open:
    """What is being read. A section has a `level` in place of an `environment`."""

    content: Statement | Proof
    environment: str = ""
    level: int = -1
    pieces: list[str] = field(default_factory=list)


def outline(source: Source) -> Paper:
    return _Reader(source).run()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._cursor = Cursor(source.text)
        self._numbering = Numbering()
        self._paper = Paper(warnings=list(source.warnings))
        self._open: list[_Open] = []
        self._restatable: dict[str, Statement] = {}
        self._unproved: Statement | None = None
        self._inner_depth = 0

    def run(self) -> Paper:
        cursor = self._cursor
        body_start = cursor.text.find(r"\begin{document}")
        while found := _COMMAND.search(cursor.text, cursor.position):
            self._keep(cursor.text[cursor.position : found.start()])
            cursor.position, command = found.end(), found[1]
            if DECLARATIONS.fullmatch(command):
                self._numbering.declare(command, cursor)
            elif command in ("title", "icmltitle"):
                cursor.option()
                self._paper.title = re.split(r"\\(?:thanks|footnote|tnoteref)", cursor.argument())[0]
            elif found.start() > body_start and not self._read(command, found.start()):
                self._keep(cursor.text[found.start() : cursor.position])
        self._keep(cursor.text[cursor.position :])
        cursor.position = len(cursor.text)
        self._close_from(0)
        self._assign_proofs()
        return self._paper

    def _read(self, command: str, start: int) -> bool:
        """Whether the command is structure, as opposed to text."""
        if command == "begin":
            return self._begin(self._cursor.argument().strip(), start)
        if command == "end":
            return self._end(self._cursor.argument().strip())
        if command == "label":
            self._cursor.option()
            self._label(self._cursor.argument().strip(), is_own=self._inner_depth == 0)
        elif command in ("uses", "proves", "lean", "leanok", "mathlibok", "notready") and self._open:
            self._blueprint(command, self._open[-1].content)
        elif command in LEVELS:
            self._heading(command)
        elif command == "appendix":
            self._numbering.start_appendix()
        elif command in self._restatable:
            self._cursor.take(r"\*")
            self._unproved = self._restatable[command]
        else:
            return False
        return True

    def _blueprint(self, command: str, content: Statement | Proof) -> None:
        """The marks of leanblueprint, which are no part of the text."""
        argument = self._cursor.argument() if command in ("uses", "proves", "lean") else ""
        if command == "uses":
            content.uses += map(str.strip, argument.split(","))
        elif command == "proves" and isinstance(content, Proof):
            content.title = rf"\ref{{{argument}}}"

    def _keep(self, text: str) -> None:
        if self._open:
            self._open[-1].pieces.append(text)

    def _begin(self, name: str, start: int) -> bool:
        cursor = self._cursor
        if name in ("restatable", "restatable*"):
            title, kind, command = cursor.option(), cursor.argument().strip(), cursor.argument().strip()
            environment = self._numbering.environment(kind) or Environment(kind.capitalize(), kind)
            self._restatable[command] = self._statement(name, environment, title or cursor.option(), start)
        elif _PROOF_ENVIRONMENT.fullmatch(name):
            title = cursor.option() or (cursor.argument() if name.lower().endswith("proofof") else "")
            self._proof(_Open(Proof(title, self._unproved, self._current_proof()), name))
        elif known := self._numbering.environment(name):
            self._statement(name, known, cursor.option(), start)
        else:
            if name in ("appendix", "appendices"):
                self._numbering.start_appendix()
            self._inner_depth += 1
            return False
        return True

    def _end(self, name: str) -> bool:
        for depth in reversed(range(len(self._open))):
            if name and self._open[depth].environment == name:
                self._close_from(depth + 1)
                self._close()
                return True
        self._inner_depth -= 1
        return False

    def _statement(self, name: str, environment: Environment, option: str | None, start: int) -> Statement:
        settings = key_values(option) if option and re.match(r"\s*(?:name|note|label|restate)\s*=", option) else {}
        title = settings.get("name", settings.get("note", "")) if settings else option or ""
        if environment.prefix is not None:
            title, settings = self._cursor.argument(), key_values(option or "")
            if environment.counter and (label := self._cursor.argument().strip()):
                settings["label"] = environment.prefix + label
        number = self._numbering.step(environment.counter) if environment.counter else ""
        statement = Statement(environment.heading, number, title, self._source.place(start))
        statement.span = range(start, 0)
        self._paper.statements.append(statement)
        self._paper.numbered.setdefault(statement.at.lower(), statement)
        if proof := self._current_proof():
            proof.helpers.append(statement)
        self._open.append(_Open(statement, name))
        self._inner_depth = 0
        self._label(settings.get("label", ""), is_own=True)
        if "restate" in settings:
            self._restatable[settings["restate"]] = statement
        if statement.is_claim:
            self._unproved = statement
        return statement

    def _proof(self, opened: _Open) -> None:
        assert isinstance(opened.content, Proof)
        self._paper.proofs.append(opened.content)
        opened.content.span = range(self._cursor.position, 0)
        self._open.append(opened)
        self._unproved = None

    def _current_proof(self) -> Proof | None:
        return next((each.content for each in reversed(self._open) if isinstance(each.content, Proof)), None)

    def _label(self, label: str, is_own: bool) -> None:
        """A reference to an equation or item of a statement is one to the statement."""
        if label and self._open and isinstance(statement := self._open[-1].content, Statement):
            self._paper.labelled.setdefault(label, statement)
            if is_own and not statement.label:
                statement.label = label

    def _heading(self, command: str) -> None:
        starred = self._cursor.take(r"\*")
        self._cursor.option()
        title, level = self._cursor.argument(), LEVELS.index(command)
        if not starred:
            self._numbering.step(command)
        if command == "paragraph" and any(each.environment for each in self._open):
            return
        while self._open and (self._open[-1].environment or self._open[-1].level >= level):
            self._close_from(len(self._open) - 1)
        if _PROOF_HEADING.search(title):
            follows = self._unproved if command == "paragraph" else None
            self._proof(_Open(Proof(title, follows, self._current_proof()), level=level))
        elif command != "paragraph":
            self._unproved = None

    def _close_from(self, depth: int) -> None:
        while len(self._open) > depth:
            if isinstance(statement := self._open[-1].content, Statement):
                self._paper.warnings.append(f"{statement.place}: {statement.at} has no \\end, so check its quote")
            self._close()

    def _close(self) -> None:
        closed = self._open.pop()
        closed.content.text = "".join(closed.pieces)
        closed.content.span = range(closed.content.span.start, self._cursor.position)

    def _assign_proofs(self) -> None:
        """Only now are all labels known. A proof's title outranks its position."""
        for proof in self._paper.proofs:
            around = proof.inside.owner if proof.inside else None
            proof.owner = next(self._paper.mentioned(proof.title), None) or proof.follows or around
            if proof.owner:
                proof.owner.proofs.append(proof)
