"""Finds a paper's maths, and the part that each formula plays in its sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lemmacheck.formats.latex.maths.brackets import paired
from lemmacheck.formats.latex.maths.chains import Chain, chains
from lemmacheck.formats.latex.maths.parsing import opaque, parse
from lemmacheck.formats.latex.maths.terms import Term
from lemmacheck.formats.latex.maths.tokens import Tokens, TooDeep, lex
from lemmacheck.formats.latex.maths.vocabulary import RELATIONS

MAX_SIDE = 1500

_DISPLAYS = "equation|align|flalign|alignat|gather|multline|eqnarray|IEEEeqnarray|displaymath|dmath"
_NO_DISPLAY = rf"(?!\\begin\s*\{{(?:{_DISPLAYS})\*?\}})"
_MATHS = re.compile(
    rf"""\\begin\s*\{{(?P<skipped>tikzpicture|thebibliography)\}}.{{0,100000}}?\\end\s*\{{(?P=skipped)\}}
      | \\begin\s*\{{(?P<name>(?:{_DISPLAYS})\*?)\}}(?:\{{[0-9rcClL]+\}})?
          (?P<environment>(?:{_NO_DISPLAY}.){{0,30000}}?)\\end\s*\{{(?P=name)\}}
      | \\\[(?P<brackets>(?:\\[^\[\]]|[^\\]){{0,30000}}+)\\\]
      | \$\$(?P<dollars>(?:{_NO_DISPLAY}.){{0,30000}}?)\$\$
      | \\\((?P<parentheses>.{{0,2000}}?)\\\)
      | \$(?P<inline>(?:\\text\{{[^{{}}]*\}}|{_NO_DISPLAY}\\[^\[]|[^$\\]){{1,2000}}+)\$
      | \\.""",
    re.DOTALL | re.VERBOSE,
)
_SENTENCE_END = re.compile(r"(?<!\bi\.e)(?<!\be\.g)(?<!\bEq)(?<!\bcf)\.[\s}]|\\(?:begin|end)\{(?!enum|item)\w+\*?\}")
_CUE = re.compile(
    r"""\b(?:(?P<strong>let(?:ting)?|suppose|assum(?:e|ing|ption)|set(?:ting)?|defined?|denoted?|choos(?:e|ing)|fix|put
                       |pick|take|consider|provided|such\ that|satisfying|subject\ to|requires?|condition|solves?)
      | (?P<weak>if|iff|given|for|where|with|when|whenever|unless)
      | then|have|holds?|get|obtain|gives|yields|implies|follows|hence|thus|therefore|so|since|because
      | see|note|deduce
      )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_MAIN_CLAUSE = re.compile(r"\b(?:then|have|holds?|there)\b", re.IGNORECASE)
_EXISTS = re.compile(r"\bthere\s+(?:exists?|is|are)\b|\bfor\s+some\b|\bcan\s+(?:find|choose)\b", re.IGNORECASE)
_REACH = 400
#: Stands for a formula in the prose around another.
FORMULA = "◊"

Role = Literal["assumed", "asserted"]


@dataclass(eq=False)
class Passage:
    """One stretch of maths. `before` and `after` are the rest of its sentence."""

    start: int
    end: int
    is_displayed: bool
    tokens: Tokens
    labels: tuple[str, ...]
    before: str = ""
    after: str = ""

    @cached_property
    def formulas(self) -> list["Formula"]:
        return [Formula(self, chain) for chain in chains(self.tokens)]

    @cached_property
    def terms(self) -> list[Term]:
        return [side for formula in self.formulas for side in formula.sides] or [_term(self.tokens)]


@dataclass(eq=False)
class Formula:
    passage: Passage
    chain: Chain

    @cached_property
    def sides(self) -> list[Term]:
        return [_term(side) for side in self.chain.sides]

    @property
    def position(self) -> int:
        return self.chain.relations[0].offset

    @cached_property
    def role(self) -> Role:
        """The last cue decides. A comma or a display ends a phrase like "for all x", unless "then" is to come."""
        if self.chain.is_aside:
            cues = list(_CUE.finditer(self.chain.lead))
            return "asserted" if cues and not (cues[-1]["strong"] or cues[-1]["weak"]) else "assumed"
        before, passage = self.passage.before, self.passage
        if not (cues := list(_CUE.finditer(before))) or not (cues[-1]["strong"] or cues[-1]["weak"]):
            return "asserted"
        has_comma = before.rstrip().endswith(",")
        is_adjacent = not before[cues[-1].end() :].replace("that", "").strip()
        goes_on = before.rstrip().endswith(" and") and all(cue["strong"] or cue["weak"] for cue in cues)
        if cues[-1]["strong"] or (goes_on and cues[0]["strong"]):
            is_main = has_comma and (passage.is_displayed or cues[-1][0].lower().endswith("ing"))
        else:
            is_main = has_comma or (passage.is_displayed and not is_adjacent)
        return "asserted" if is_main and not _MAIN_CLAUSE.search(passage.after) else "assumed"

    @property
    def is_existential(self) -> bool:
        return bool(_EXISTS.search(self.passage.before) or re.match(r"[\s,]*for\s+some\b", self.passage.after))


def passages(text: str) -> list[Passage]:
    found = list(_maths(text))
    body_start = max(0, text.find(r"\begin{document}"))
    gaps = [
        text[start:end]
        for start, end in zip(
            [body_start, *(p.end for p in found)], [*(p.start for p in found), len(text)], strict=True
        )
    ]
    sentence = ""
    for passage, gap in zip(found, gaps, strict=False):
        passage.before = _SENTENCE_END.split(" ".join((sentence + gap[-10 * _REACH :]).split())[-_REACH:] + " ")[-1]
        sentence = "" if _ends_sentence(passage) else passage.before + FORMULA
    sentence = ""
    for passage, gap in zip(reversed(found), reversed(gaps), strict=False):
        rest = " ".join((gap[: 10 * _REACH] + sentence).split())[:_REACH]
        passage.after = "" if _ends_sentence(passage) else _SENTENCE_END.split(rest + " ")[0]
        sentence = f"{FORMULA} {passage.after}."
    return found


def _ends_sentence(passage: Passage) -> bool:
    return any(token.is_sign(".") for token in passage.tokens[-2:])


def _maths(text: str) -> Iterator[Passage]:
    for found in _MATHS.finditer(text, max(0, text.find(r"\begin{document}"))):
        if (group := found.lastgroup) and group != "skipped":
            try:
                tokens = paired(lex(text, *found.span(group)))
            except TooDeep:
                tokens = _only_relations(text, *found.span(group))
            labels = tuple(re.findall(r"\\label\s*\{([^{}]*)\}", found[0]))
            yield Passage(*found.span(), group not in ("inline", "parentheses"), tokens, labels)


def _only_relations(text: str, start: int, end: int) -> Tokens:
    """So that the links of a formula which cannot be read are still counted."""
    marks = re.compile(r"\\[A-Za-z]+|[=<>]").finditer(text, start, end)
    tokens = (token for mark in marks for token in lex(text, *mark.span()))
    return tuple(part for t in tokens if t.is_sign(*RELATIONS) for part in (*lex("?", 0, 1), t, *lex("?", 0, 1)))


def _term(tokens: Tokens) -> Term:
    try:
        term = parse(tokens)
    except RecursionError:
        return opaque(())
    return term if term.size <= MAX_SIDE * 20 and sum(1 for _ in term.walk()) <= MAX_SIDE else opaque(())
