"""Small pieces of English."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from lemmacheck.reports.appendix.document import Block, Inline, Paragraph, Run, Styled

Part = Inline | Run

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_STOPS = (".", "!", "?", "。")


def run(*parts: Part) -> Run:
    """Neighbouring texts become one."""
    inlines: list[Inline] = []
    for inline in (inline for part in parts for inline in (part if isinstance(part, tuple) else (part,)) if inline):
        if inlines and isinstance(last := inlines[-1], str) and isinstance(inline, str):
            inlines[-1] = last + inline
        else:
            inlines.append(inline)
    return tuple(inlines)


def fill(template: str, *parts: Part) -> Run:
    """Each `{}` of the template, which is never a user's text, takes one of the parts."""
    first, *rest = template.split("{}")
    return run(first, *(run(part, text) for part, text in zip(parts, rest, strict=True)))


def joined(parts: Iterable[Part], separator: str = " ") -> Run:
    present = [whole for part in parts if (whole := run(part))]
    return run(*(run(separator if position else "", part) for position, part in enumerate(present)))


def paragraph(*sentences: Part) -> Paragraph:
    return Paragraph(joined(sentences))


def lead(words: str) -> Styled:
    return Styled("strong", f"{words}.")


def styled(style: Literal["strong", "emphasis"], words: Run) -> Run:
    return tuple(Styled(style, inline) if isinstance(inline, str) else inline for inline in words)


def opened_with(words: Part, blocks: Sequence[Block]) -> tuple[Block, ...]:
    """`words` run into the first paragraph."""
    if blocks and isinstance(first := blocks[0], Paragraph):
        return (paragraph(words, first.run), *blocks[1:])
    return (paragraph(words), *blocks)


def listed(parts: Sequence[Part], most: int | None = None) -> Run:
    """`a, b and c`, or past `most` of them `a, b and 7 others`."""
    if most is not None and len(parts) > most + 1:
        parts = [*parts[:most], f"{number(len(parts) - most)} others"]
    return joined([joined(parts[:-1], ", "), *parts[-1:]], " and ")


def number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else f"{count:,}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{number(count)} {noun if count == 1 else plural or noun + 's'}"


def agree(count: int, template: str) -> str:
    """Chooses in each `[singular|plural]`."""
    return re.sub(r"\[(.*?)\|(.*?)\]", r"\1" if count == 1 else r"\2", template)


def sentence(text: str) -> str:
    """A fragment from elsewhere, with a capital and a full stop. A first word that may be a name stays as it is."""
    text = text.strip()
    if re.match(r"(?:[a-z]{2,}|a) (?![-+*/=<>])", text):
        text = text[0].upper() + text[1:]
    return text if not text or text.endswith(_STOPS) else f"{text}."


def stopped(words: Run) -> Run:
    last = words[-1] if words else "."
    text = last.text if isinstance(last, Styled) else last
    return words if isinstance(text, str) and text.endswith(_STOPS) else run(words, ".")
