"""Cross-references in a text, by label or by typed number, and whether their sentence relies on what they name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

_NUMBER = r"(?:[A-Z]\.)?[0-9]++(?:\.[0-9]++)*+"
_UP_TO = r"[\s~)]*+(?:-{1,3}|[–—]|\\textendash\b(?:\{\})?|to\b|through\b)[\s~(]*+"
_AND = r"[\s~)]*+(?:,[\s~]*+)?(?:(?:and|or|\\&)[\s~]*+)?\(?"
_REFERENCE = re.compile(
    rf"""\\cite[a-z]*\*?(?:\[[^\[\]]*\])*
      | \\[cCvV]refrange\*?\s*\{{(?P<first>[^{{}}]*)\}}\s*\{{(?P<last>[^{{}}]*)\}}
      | \\(?:[cCvVz]?ref|[aA]utoref|eqref|nameref|thref|labelcref|zcref)\*?\s*\{{(?P<labels>[^{{}}]*)\}}
      | \\hyperref\[(?P<label>[^\[\]]*)\]
      | \b(?P<plural>[A-Za-z]++(?<=s)|[Ll]emmata)[\s~]++(?P<numbers>{_NUMBER}(?:(?:{_UP_TO}|{_AND}){_NUMBER})++)
        (?![\s~,]*(?:of|in|from)[\s~]+(?:[\w.]+[\s~]+){{0,4}}\\cite)
      | \b(?P<heading>[A-Za-z]++)[\s~]++(?P<number>{_NUMBER})
        (?![\s~,]*(?:of|in|from)[\s~]+(?:[\w.]+[\s~]+){{0,4}}\\cite)""",
    re.VERBOSE,
)
_HEADING = r"(?:[A-Z][a-z]+\.?[\s~(]*+)?"
_RANGE_GAP, _LIST_GAP = re.compile(_UP_TO + _HEADING), re.compile(_AND + _HEADING)
_TAIL = r"(?:[\s~]+(?:the|also|of|in|to|with))*[\s~(]*(?:[A-Za-z]+\.?[\s~(]*)?\Z"
_RELIES = re.compile(
    rf"(?i)\b(?:by|from|appl(?:y|ying|ied)|us(?:e|ing)|combin(?:e|ing)|invok(?:e|ing)|based on|thanks|due){_TAIL}"
)
_MENTIONS = re.compile(
    r"(?i)\b(?:unlike|in contrast|compared?|cf\.|(?:similar(?:ly)?|analogous(?:ly)?)(?: to)?(?: the proof)?"
    r"|as in the proof|(?:used|needed|useful|required)(?: later| below| again)? (?:in|for|to prove)(?: the proof)?"
    r"|(?:will|shall) (?:need|use) (?:this|it)(?: later)?(?: in| for)(?: the proof)?"
    rf"|(?:generali[sz]|improv|strengthen|extend)e?[sd]? (?:later |below )?(?:in|by)){_TAIL}"
)

Tone = Literal["relies", "plain", "mentions"]


@dataclass(frozen=True)
class Reference:
    """`first` and `last` are labels, or such as "Lemma 2". They differ in a range."""

    first: str
    last: str
    #: Where the list that it belongs to starts, as in "Lemmas 1 and 2".
    group: int = 0
    tone: Tone = "plain"


def references(text: str) -> list[Reference]:
    """Another paper's "Lemma 2" is left out."""
    found: list[Reference] = []
    end, start = -1, Reference("", "")
    for match in _REFERENCE.finditer(text):
        named, gap = list(_named(match)), text[end : match.start()] if found else "."
        if named and _RANGE_GAP.fullmatch(gap):
            found[-1] = replace(found[-1], last=named.pop(0)[1])
        elif not _LIST_GAP.fullmatch(gap):
            start = Reference("", "", match.start(), _tone(text[max(0, match.start() - 200) : match.start()]))
        found += (replace(start, first=first, last=last) for first, last in named)
        end = match.end()
    return found


def _tone(before: str) -> Tone:
    words = " ".join(before.split()) + " "
    return "mentions" if _MENTIONS.search(words) else "relies" if _RELIES.search(words) else "plain"


def _named(match: re.Match[str]) -> Iterator[tuple[str, str]]:
    if match["first"]:
        yield match["first"].strip(), match["last"].strip()
    elif match["heading"]:
        yield (name := f"{match['heading']} {match['number']}"), name
    elif match["plural"]:
        heading = re.sub("(?:s|ta)$", "", re.sub("ies$", "y", match["plural"]))
        for first, last in re.findall(f"({_NUMBER})(?:{_UP_TO}({_NUMBER}))?", match["numbers"]):
            yield f"{heading} {first}", f"{heading} {last or first}"
    elif labels := match["labels"] or match["label"]:
        yield from ((label.strip(), label.strip()) for label in labels.split(","))
