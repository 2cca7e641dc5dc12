"""The facts in checkers/facts: a `cited` claim there is an axiom, and any other has a certificate beside it."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Final, NamedTuple

from lemmacheck.checkers.kernel.theorem import Rejected, need
from lemmacheck.claims.core.terms import namespace
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.syntax import Problem
from lemmacheck.claims.syntax.reading.statements import parse_problem

FOLDER: Final = Path(__file__).resolve().parent.parent / "facts"
_HEADING: Final = re.compile(r'\n(lemma|cited|def|include) "?([\w.]+)')


class Passage(NamedTuple):
    """A fact, a definition or an include, from its first word to the next one's."""

    word: str
    name: str
    file: str
    line: int
    text: str


@cache
def _passages(file: str) -> list[Passage]:
    text = "\n" + (FOLDER / file).read_text(encoding="utf-8")
    headings, found, line, start = list(_HEADING.finditer(text)), [], 0, 0
    for heading, end in zip(headings, [*(later.start() for later in headings[1:]), len(text)], strict=True):
        line, start = line + text.count("\n", start, heading.start() + 1), heading.start() + 1
        found.append(Passage(heading[1], heading[2], file, line, text[start:end]))
    return found


@cache
def _definitions(file: str) -> dict[str, str]:
    included = (_definitions(passage.name) for passage in _passages(file) if passage.word == "include")
    own = {passage.name: passage.text for passage in _passages(file) if passage.word == "def"}
    return {name: text for definitions in (*included, own) for name, text in definitions.items()}


@cache
def sources() -> dict[str, Passage]:
    """The facts, still unread, so that starting up does not take longer as the library grows."""
    found: dict[str, Passage] = {}
    for passage in (passage for path in sorted(FOLDER.glob("*.claims")) for passage in _passages(path.name)):
        if passage.word in ("lemma", "cited"):
            need(found.setdefault(passage.name, passage) is passage, f"two facts are named {passage.name}")
    return found


def whole_text(name: str) -> str:
    """The fact, and after it each definition in sight whose name it may mention."""
    source = sources()[name]
    texts, unused = [source.text], dict(_definitions(source.file))
    for text in texts:  # It grows as we go.
        texts += [unused.pop(word) for word in re.findall(r"\w+", text) if word in unused] if unused else []
    return "\n".join(texts)


@cache
def _problem(name: str) -> Problem:
    return parse_problem("\n" * (sources()[name].line - 1) + whole_text(name), str(FOLDER / sources()[name].file))


class _Problems(Mapping[str, Problem]):
    def __getitem__(self, name: str) -> Problem:
        return _problem(name)

    def __contains__(self, name: object) -> bool:
        return name in sources()

    def __iter__(self) -> Iterator[str]:
        return iter(sources())

    def __len__(self) -> int:
        return len(sources())


def problems() -> Mapping[str, Problem]:
    """Each is read when it is first asked for."""
    return _Problems()


def is_axiom(name: str) -> bool:
    return sources()[name].word == "cited"


@cache
def statement(name: str) -> Statement:
    need(name in sources(), f"there is no fact named {name}")
    with namespace(name):
        lowered = lower(_problem(name))
    need(not lowered.unsupported, f"the fact {name} has no meaning in the core")
    return lowered


def certificate_path(name: str) -> Path:
    return FOLDER / "certificates" / f"{name}.json"


def certificate(name: str) -> object:
    try:
        return json.loads(certificate_path(name).read_text(encoding="utf-8"))
    except (OSError, ValueError):
        raise Rejected(f"the lemma {name} has no readable certificate") from None
