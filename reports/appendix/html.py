"""One page that needs no network and runs no script."""

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files

from lemmacheck.reports.appendix import document
from lemmacheck.reports.appendix.document import Badge, Block, Document, Inline, Link, Math, Run, Styled
from lemmacheck.reports.appendix.drawing import FONT_SIZE, PALETTE, Drawing
from lemmacheck.reports.typesetting import mathml
from lemmacheck.reports.typesetting.text import printable

_TAGS = {"strong": "strong", "emphasis": "em", "code": "code"}
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{tones}
{style}</style>
</head>
<body class="ink">
<main>
{body}
</main>
</body>
</html>
"""


def write(appendix: Document) -> str:
    return _PAGE.format(
        title=_inline(appendix.title),
        tones="\n".join(f".{tone} {{ --line: {line}; --fill: {fill}; }}" for tone, (line, fill) in PALETTE.items()),
        style=files(__package__).joinpath("templates/appendix.css").read_text(encoding="utf-8"),
        body="\n".join(_blocks(appendix.blocks)),
    )


def _blocks(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case document.Heading(level, text, badge, anchor, byline):
                yield f"<h{level}{_id(anchor)}>{_run((*text, ' ', badge) if badge else text)}</h{level}>"
                if byline:
                    yield f'<p class="byline neutral">{_run(byline)}</p>'
            case document.Paragraph(run, anchor):
                yield f"<p{_id(anchor)}>{_run(run)}</p>"
            case document.Display(math):
                yield f'<p class="display">{mathml.formula(math.laid_out(True), displayed=True)}</p>'
            case document.Bullets(items, numbered):
                yield _tagged("ol" if numbered else "ul", *(_tagged("li", _run(item)) for item in items))
            case document.Table(header, widths, rows):
                columns = _tagged("colgroup", *(f'<col style="width: {width:.0%}">' for width in widths))
                head = _tagged("thead", _tagged("tr", *(_tagged("th", word) for word in header)))
                body = (_tagged("tr", *(_tagged("td", _run(cell)) for cell in row)) for row in rows)
                yield _tagged("table", columns, head, _tagged("tbody", *body))
            case document.Listing(lines):
                yield _tagged("pre", "\n".join(map(_inline, lines)))
            case document.Figure(drawing, caption):
                words = f'<figcaption class="neutral">{_run(caption)}</figcaption>'
                yield _tagged("figure", f'<div class="drawing">{_svg(drawing)}</div>', words)
            case document.Inset(inside):
                yield f'<div class="inset">{"".join(_blocks(inside))}</div>'


def _tagged(tag: str, *content: str) -> str:
    return f"<{tag}>{''.join(content)}</{tag}>"


def _id(anchor: str) -> str:
    return f' id="{anchor}"' if anchor else ""


def _run(run: Run) -> str:
    return "".join(map(_inline, run))


def _inline(inline: Inline) -> str:
    match inline:
        case Math():
            return mathml.formula(inline.laid_out())
        case Link(content, anchor):
            return f'<a href="#{anchor}">{_run(content)}</a>'
        case Badge(text, tone):
            return f'<span class="badge {tone}">{text}</span>'
        case Styled(style, text):
            return _tagged(_TAGS[style], _inline(text))
    return escape(printable(inline))


def _svg(drawing: Drawing) -> str:
    parts = []
    for path in drawing.paths:
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in path.points) + "Z" * (path.kind in ("box", "area"))
        parts.append(f'<path class="{path.tone} {path.kind}" stroke-width="{path.width}" d="M{points}"/>')
    for label in drawing.labels:
        style = ' font-style="italic"' if label.italic else ""
        place = f'x="{label.at[0]:.1f}" y="{label.at[1]:.1f}" text-anchor="{_ANCHORS[label.align]}"'
        parts.append(f"<text {place}{style}>{_inline(label.text)}</text>")
    # On a phone it shrinks only while it stays legible, and then scrolls.
    size = f'style="min-width: {drawing.width * 1.05:.0f}px; max-width: {drawing.width * 1.6:.0f}px"'
    box = f'viewBox="0 0 {drawing.width:.0f} {drawing.height:.0f}"'
    return f'<svg {box} {size} font-size="{FONT_SIZE - 0.5}">{"".join(parts)}</svg>'
