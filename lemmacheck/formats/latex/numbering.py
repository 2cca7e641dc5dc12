"""Which environments are theorems, and the numbers that LaTeX would give them."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from lemmacheck.formats.latex.scanning import Cursor

LEVELS = ("chapter", "section", "subsection", "subsubsection", "paragraph")
DECLARATIONS = re.compile(
    "(?:sp|md)?newtheorem|newmdtheoremenv|declaretheorem|(?:re)?newtcbtheorem|(?:New|Renew|Provide|Declare)TcbTheorem"
    "|newaliascnt|numberwithin|counterwithin|setcounter|addtocounter"
)

# What a class may define without our seeing it.
_USUAL = {
    name: heading.capitalize()
    for names in (
        *("theorem thm", "lemma lem", "proposition prop", "corollary cor", "definition defn"),
        *("claim", "conjecture", "fact", "observation", "property", "assumption", "remark", "example"),
    )
    for heading in names.split()[:1]
    for name in names.split()
}


@dataclass(frozen=True)
class Environment:
    """An unnumbered one has no counter. One of tcolorbox takes a title and a label, before which it puts `prefix`."""

    heading: str
    counter: str = ""
    prefix: str | None = None


class Numbering:
    def __init__(self) -> None:
        self._environments = {name: Environment(heading, name) for name, heading in _USUAL.items()}
        self._environments |= {f"{name}*": Environment(heading) for name, heading in _USUAL.items()}
        self._values: Counter[str] = Counter()
        self._parents = {"subsection": "section", "subsubsection": "subsection"}
        self._aliases: dict[str, str] = {}
        self._lettered = ""

    def environment(self, name: str) -> Environment | None:
        return self._environments.get(name)

    def declare(self, command: str, cursor: Cursor) -> None:
        """Reads the arguments of one of `DECLARATIONS`."""
        starred, options = cursor.take(r"\*"), cursor.option()
        name = cursor.argument().strip()
        if command == "declaretheorem":
            settings = key_values(f"{options or ''},{cursor.option() or ''}")
            for each in map(str.strip, name.split(",")):
                self._declare_by_keys(each, settings)
        elif command.lower().endswith("tcbtheorem"):
            self._declare_box(name, key_values(options or ""), cursor)
        elif command.endswith(("newtheorem", "theoremenv")):
            shared, heading, parent = cursor.option(), cursor.argument(), cursor.option()
            self._add(name, heading, not starred, shared, parent)
        elif command == "newaliascnt":
            self._aliases[name] = self._counter(cursor.argument())
        elif command.endswith("within"):
            self._parents[self._counter(name)] = cursor.argument().strip()
        elif re.fullmatch(r"-?[0-9]{1,6}", value := cursor.argument().strip()):
            counter = self._counter(name)
            self._values[counter] = int(value) + (self._values[counter] if command == "addtocounter" else 0)

    def start_appendix(self) -> None:
        self._lettered = "chapter" if self._values["chapter"] else "section"
        self._values[self._lettered] = 0

    def step(self, counter: str) -> str:
        """The next number."""
        if counter == "chapter":
            self._parents["section"] = "chapter"
        self._values[counter] += 1
        for other in self._values:
            if counter in self._lineage(other)[1:]:
                self._values[other] = 0
        return ".".join(self._digit(each) for each in reversed(self._lineage(counter)))

    def _declare_by_keys(self, name: str, settings: dict[str, str]) -> None:
        def first(*keys: str) -> str | None:
            return next((settings[key] for key in keys if key in settings), None)

        heading = first("name", "title", "heading") or name.capitalize()
        shared, parent = first("sibling", "numberlike", "sharenumber"), first("numberwithin", "within", "parent")
        self._add(name, heading, settings.get("numbered") != "no", shared, parent)

    def _declare_box(self, name: str, settings: dict[str, str], cursor: Cursor) -> None:
        heading, _, prefix = cursor.argument(), cursor.argument(), cursor.argument().strip()
        shared = settings.get("use counter from") or settings.get("use counter")
        self._add(name, heading, True, shared, settings.get("number within"))
        box = self._environments[name] = replace(self._environments[name], prefix=prefix and f"{prefix}:")
        self._environments[f"{name}*"] = replace(box, counter="")

    def _add(self, name: str, heading: str, numbered: bool, shared: str | None, parent: str | None) -> None:
        if shared:
            self._aliases[name] = self._counter(shared)
        if parent:
            self._parents[name] = self._counter(parent)
        words = " ".join(re.sub(r"\\[A-Za-z]+|[{}]", " ", heading).split())
        self._environments[name] = Environment(words or name.capitalize(), self._counter(name) if numbered else "")

    def _counter(self, name: str) -> str:
        return self._aliases.get(name.strip(), name.strip())

    def _lineage(self, counter: str) -> list[str]:
        lineage = [counter]
        while (parent := self._parents.get(lineage[-1])) and len(lineage) <= len(LEVELS):
            lineage.append(parent)
        return lineage

    def _digit(self, counter: str) -> str:
        value = self._values[counter]
        return chr(ord("A") + value - 1) if counter == self._lettered and 1 <= value <= 26 else str(value)


def key_values(options: str) -> dict[str, str]:
    pairs = re.findall(r"(\w+(?: \w+){0,3})\s*=\s*(?:\{([^{}]*)\}|([^,]*))", options)
    return {key: (braced or bare).strip() for key, braced, bare in pairs}
