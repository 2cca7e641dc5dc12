"""Lays out tokens as boxes, so that a formula is shown as it was written, whether or not it was read."""

from lemmacheck.formats.latex.maths.spelling import plain, spell
from lemmacheck.formats.latex.maths.terms import symbol
from lemmacheck.formats.latex.maths.tokens import Token, Tokens, split
from lemmacheck.formats.latex.maths.vocabulary import OPERATORS, RELATIONS
from lemmacheck.reports.typesetting import boxes
from lemmacheck.reports.typesetting.boxes import Box, Row

_STYLED = {"R.bb": "ℝ", "N.bb": "ℕ", "Z.bb": "ℤ", "C.bb": "ℂ", "E.bb": "𝔼", "P.bb": "ℙ", "1.bb": "𝟙"}
_GLYPHS = {"-": "−", "'": "′", "*": "∗", "&": "", "\n": "", " ": " "}


def typeset(tokens: Tokens) -> Row:
    row: list[Box] = []
    for token in tokens:
        if token.kind != "script":
            row += _boxes(token)
            continue
        base, script = row.pop() if row else boxes.Words(""), typeset(token.inside)
        base = base if isinstance(base, boxes.Scripts) else boxes.Scripts(base)
        is_below = token.text == "_"
        row.append(boxes.Scripts(base.base, base.below + script * is_below, base.above + script * (not is_below)))
    return tuple(box.base if isinstance(box, boxes.Scripts) and not box.below + box.above else box for box in row)


def _boxes(token: Token) -> Row:
    if token.kind == "grid":
        cells = (tuple(map(typeset, split(row, "&"))) for row in split(token.inside, "\n") if row)
        grid = boxes.Grid(tuple(cells), centred=token.text != "cases")
        return (boxes.Fenced("{", (grid,), ""),) if token.text == "cases" else (grid,)
    if token.kind == "fence":
        return (boxes.Fenced(token.text[0], typeset(token.inside), token.text[1]),)
    groups = [typeset(group.inside) for group in token.inside]
    match token.kind, token.text:
        case "letter", name:
            return (boxes.Letters(_STYLED.get(name) or plain(spell(symbol(name))), italic=name not in _STYLED),)
        case "number", text:
            return (boxes.Letters(text),)
        case "word", text:
            return (boxes.THIN, boxes.Letters(text))
        case "prose", text:
            return (boxes.Words(f"\u00a0{text}\u00a0"),)
        case "command", "frac":
            return (boxes.Fraction(*groups),)
        case "command", "binom":
            return (boxes.Fenced("(", (boxes.Grid(((groups[0],), (groups[1],))),), ")"),)
        case "command", "sqrt":
            return (*((boxes.Scripts(boxes.Words(""), (), groups[1]),) if groups[1] else ()), boxes.Root(groups[0]))
        case "command", name:
            return (boxes.Words(f"\\{name}"), *(boxes.Fenced("{", group, "}") for group in groups))
    text = _GLYPHS.get(token.text, token.text)
    if token.text in RELATIONS | OPERATORS:
        return (boxes.Symbol(text, "relation" if token.text in RELATIONS else "binary"),)
    return (boxes.COMMA if text == "," else boxes.Symbol(text, "large" if text in ("∑", "∏", "∫") else "ordinary"),)
