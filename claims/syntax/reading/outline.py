"""A file as a list of definitions, claims and includes, before any name is looked up."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import TypeVar, cast, get_args

from lemmacheck.claims import syntax
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax import Claim, Clause, Definition, Name
from lemmacheck.claims.syntax.grammar import MAX_HEIGHT, room_to_recurse
from lemmacheck.claims.syntax.reading import domains, hints
from lemmacheck.claims.syntax.reading.lexer import CLAIM_WORDS, FILE_WORDS, LOGIC_WORDS, Passage, passages
from lemmacheck.claims.syntax.reading.terms import Parser
from lemmacheck.claims.syntax.traversal import NodeT, height

_Item = TypeVar("_Item")
_PROPOSITIONS = {"assume": syntax.Assume, "show": syntax.Show, "have": syntax.Have}


@dataclass
class Draft:
    """A claim as far as it could be read. `text` is all of it, and `lines` has the text of each of its `clauses`."""

    claim: Claim
    text: str
    lines: list[str]
    readable: bool


@dataclass
class Outline:
    headings: dict[str, str] = field(default_factory=dict)
    includes: list[syntax.Text] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    broken_definitions: set[str] = field(default_factory=set)
    drafts: list[Draft] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)

    def refuse(self, error: InputError) -> None:
        # The traceback would keep all the tokens of the clause alive.
        self.errors.append(error.with_traceback(None))


def read_outline(text: str, file: str) -> Outline:
    """An error costs the definition or claim in which it stands, and nothing else."""
    blocks: list[list[Passage]] = []
    for passage in passages(text, file):
        if not blocks or passage.word in CLAIM_WORDS or passage.word in FILE_WORDS:
            blocks.append([])
        blocks[-1].append(passage)
    outline = Outline()
    with room_to_recurse():
        for head, *body in blocks:
            if head.word in CLAIM_WORDS:
                _read_claim(outline, head, body)
            else:
                _read_top_level(outline, head, body)
    return outline


def whole(parser: Parser, read: Callable[[Parser], NodeT]) -> NodeT:
    """What `read` finds, which must be all that is left of the passage."""
    node = read(parser)
    parser.finish()
    return _low_enough(parser, node)


def _low_enough(parser: Parser, node: NodeT) -> NodeT:
    if 2 * len(parser.tokens) > MAX_HEIGHT and height(node) > MAX_HEIGHT:
        message = f"this has more than {MAX_HEIGHT} operations inside one another"
        raise parser.error(parser.tokens[0], message, "name its parts with `let`")
    return node


def _written(parser: Parser) -> str:
    """The passage without its comments, which are private, while this text goes into certificates and exports."""
    tokens = parser.tokens
    text = parser.written(tokens[0], tokens[-1])
    if "#" not in text:
        return text
    pieces = [parser.written(tokens[0], tokens[0])]
    for before, token in pairwise(tokens):
        gap = parser.passage.text[before.end : token.start]
        pieces += [gap[gap.rindex("\n") :] if "#" in gap else gap, parser.written(token, token)]
    return "".join(pieces)


def _read_top_level(outline: Outline, head: Passage, strays: list[Passage]) -> None:
    parser = Parser(head)
    try:
        if head.word == "def":
            outline.definitions.append(whole(parser, _definition))
        elif head.word:
            _read_heading(outline, parser)
        elif parser.token.kind != "end":
            raise parser.unexpected("a claim or a definition", "start a claim with `lemma name`, a comment with `#`")
    except InputError as error:
        outline.refuse(error)
        if head.word == "def" and parser.tokens[1].kind == "name":
            outline.broken_definitions.add(parser.tokens[1].value)
    if strays:
        _refuse_strays(outline, head, strays)


def _refuse_strays(outline: Outline, head: Passage, strays: list[Passage]) -> None:
    parser, hint = Parser(strays[0]), "put a line such as `lemma name` above it"
    if outline.drafts:
        hint = f"the `{head.word}` of line {head.line} ends the claim before it: move that line out, or {hint}"
        # The claim above may have lost a part of its statement, so no verdict on it would be safe.
        outline.drafts[-1].readable &= not any(stray.word in LOGIC_WORDS for stray in strays)
    outline.refuse(parser.error(parser.token, f"this `{strays[0].word}` belongs to no claim", hint))


def _read_heading(outline: Outline, parser: Parser) -> None:
    opening, word = parser.advance(), parser.passage.word
    place = parser.place(parser.token)
    text = _string(parser)
    if word == "include":
        outline.includes.append(syntax.Text(text, place=place))
    elif outline.headings.setdefault(word, text) != text:
        raise parser.error(opening, f"the file has a second `{word}`", "keep one, or give each paper its own file")


def _definition(parser: Parser) -> Definition:
    parser.advance()
    name = parser.name()
    parameters = parser.parameters() if parser.token.kind == "(" else None
    parser.expect("=", "write `def name(a, b) = term` or `def name = term`")
    return Definition(name.value, parameters, parser.value(), _written(parser), place=parser.place(name))


def _string(parser: Parser) -> str:
    text = parser.expect("string", f'write `{parser.passage.word} "…"`').value
    parser.finish("a string ends at the next quote; to keep quotes inside it, use “curly” ones there")
    return text


@dataclass
class _Parts:
    """What the clauses of one claim have said so far."""

    clauses: list[Clause] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    witness: list[syntax.Let] = field(default_factory=list)
    family: syntax.Binding | None = None
    references: dict[str, list[Name]] = field(default_factory=lambda: {"uses": [], "repairs": []})
    strings: dict[str, list[str]] = field(default_factory=lambda: {"at": [], "quote": [], "note": []})
    choices: dict[str, str] = field(default_factory=dict)
    same_cause: list[Name] = field(default_factory=list)


def _read_claim(outline: Outline, head: Passage, body: list[Passage]) -> None:
    errors_before = len(outline.errors)
    header = Parser(head)
    opening = header.advance()
    name, title, parts = header.token, "", _Parts()
    try:
        if opening.value.lower() != head.word:
            raise header.error(opening, f"`{opening.value}` starts no clause", f"did you mean `{head.word}`?")
        header.name(f'write `{head.word} name "title"`, with a name such as `{head.word}_3_1`')
        title = header.advance().value if header.token.kind == "string" else ""
        header.finish("a name is one word of letters, digits and `_`, and the title stands in double quotes")
    except InputError as error:
        outline.refuse(error)
    for passage in body:
        try:
            _read_clause(parts, Parser(passage))
        except InputError as error:
            outline.refuse(error)
    if name.kind != "name":
        return
    claim = Claim(
        head.word,
        name.value,
        tuple(parts.clauses),
        title,
        uses=tuple(dict.fromkeys(parts.references["uses"])),
        repairs=tuple(dict.fromkeys(parts.references["repairs"])),
        witness=tuple(parts.witness),
        family=parts.family,
        expect=cast("syntax.Verdict | None", parts.choices.get("expect")),
        at="; ".join(parts.strings["at"]),
        quotes=tuple(parts.strings["quote"]),
        notes=tuple(parts.strings["note"]),
        encoding=cast("syntax.Encoding | None", parts.choices.get("encoding")),
        uses_only="only" in parts.choices,
        weight=cast("syntax.Weight | None", parts.choices.get("weight")),
        wording=parts.choices.get("wording", ""),
        same_cause=tuple(dict.fromkeys(parts.same_cause)),
        text=_written(header),
        place=header.place(name),
    )
    text = "".join(passage.text for passage in body)
    outline.drafts.append(Draft(claim, text, parts.lines, readable=len(outline.errors) == errors_before))


def _read_clause(parts: _Parts, parser: Parser) -> None:
    word = parser.passage.word
    if word in LOGIC_WORDS:
        parts.clauses.append(whole(parser, _logical_clause))
        parts.lines.append(_written(parser))
        return
    opening = parser.advance()
    if word == "note" and parser.token.kind == "name":
        _read_objection(parts, parser)
    elif word in parts.strings:
        parts.strings[word].append(_string(parser))
    elif word in parts.references:
        if word == "uses" and parser.token.value.lower() == "only" and parser.peek(1).kind == "name":
            parts.choices["only"] = parser.advance().value
        parts.references[word] += _separated(parser, _reference)
    elif word == "witness":
        parts.witness += _separated(parser, partial(_witness_entry, parts))
    elif word in parts.choices:
        raise parser.error(opening, f"this claim has a second `{word}`", "keep one; is a claim's first line missing?")
    else:
        parts.choices[word] = _choice(parser, get_args(syntax.Verdict if word == "expect" else syntax.Encoding))


def _read_objection(parts: _Parts, parser: Parser) -> None:
    """These words are no keywords, since no name could ever follow `note`."""
    token, word = parser.token, parser.token.value.lower()
    if word not in ("with", *get_args(syntax.Weight)):
        raise parser.unexpected("a string", 'write `note "…"`, `note major "…"`, `note minor "…"` or `note with name`')
    parser.advance()
    if word == "with":
        parts.same_cause += _separated(parser, _reference)
    elif "weight" in parts.choices:
        raise parser.error(token, f"this claim already has a `note {parts.choices['weight']}`", "keep one")
    else:
        parts.choices |= {"weight": word, "wording": "" if parser.token.kind == "end" else _string(parser)}


def _logical_clause(parser: Parser) -> Clause:
    word, place = parser.passage.word, parser.place(parser.advance())
    if word in _PROPOSITIONS:
        return _PROPOSITIONS[word](parser.term(), place=place)
    if word == "given":
        return syntax.Given(domains.bindings(parser), place=place)
    if word == "obtain":
        bindings = domains.bindings(parser)
        parser.expect(":", "write `obtain m in D: P`")
        return syntax.Obtain(bindings, parser.term(), place=place)
    name = parser.name().value
    if word == "induct":
        return syntax.Induct(name, place=place)
    parser.expect("=", f"write `{word} {name} = term`, or `{word} {name} = x => term` for a function")
    return (syntax.Let if word == "let" else syntax.Take)(name, parser.value(), place=place)


def _separated(parser: Parser, read: Callable[[Parser], _Item]) -> list[_Item]:
    items = [read(parser)]
    while parser.accept(","):
        items.append(read(parser))
    parser.finish("separate the items with commas")
    return items


def _reference(parser: Parser) -> Name:
    name = parser.name()
    return Name(name.value, place=parser.place(name))


def _witness_entry(parts: _Parts, parser: Parser) -> syntax.Let:
    name = parser.name()
    parser.expect("=", "write `witness x = term, y = term`")
    entry = _low_enough(parser, syntax.Let(name.value, parser.value(), place=parser.place(name)))
    if (loop := parser.token).kind == "for":
        index, *others = domains.loops(parser)
        if others or parts.family:
            raise parser.error(loop, "a family has one index", "write `witness d = m, n = m^2 for m in size`")
        parts.family = index
    return entry


def _choice(parser: Parser, choices: tuple[str, ...]) -> str:
    first, hint = parser.token, f"write {hints.listed(choices)}"
    word = parser.expect("name", hint).value.lower()
    if parser.accept("-"):
        word += "-" + parser.expect("name", hint).value.lower()
    if word not in choices:
        raise parser.error(first, f"`{hints.shortened(word)}` cannot follow `{parser.passage.word}`", hint)
    parser.finish("remove it, or start a comment with `#`")
    return word
