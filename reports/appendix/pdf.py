"""PDF through typst. The source is all code, with text only inside strings, so nothing that a user wrote is markup."""

from collections.abc import Iterable
from importlib.resources import files
from itertools import pairwise

from lemmacheck.reports.appendix import document
from lemmacheck.reports.appendix.document import Badge, Block, Document, Inline, Link, Math, Run, Styled
from lemmacheck.reports.appendix.drawing import PALETTE, Label, Path
from lemmacheck.reports.typesetting.text import printable
from lemmacheck.reports.typesetting.typst import formula, string

_STYLES = {"strong": "strong", "emphasis": "emph", "code": "raw"}


def write(appendix: Document) -> bytes:
    import typst

    pdf = typst.compile(source(appendix).encode(), format="pdf")
    assert isinstance(pdf, bytes)
    return pdf


def source(appendix: Document) -> str:
    template = files(__package__).joinpath("templates/appendix.typ").read_text(encoding="utf-8")
    settings = f"#set document(title: {string(printable(appendix.title))}, date: none)"
    return f"{settings}\n{template}\n#{_blocks(appendix.blocks)}\n"


def _blocks(blocks: Iterable[Block]) -> str:
    """The words that introduce a statement stay on its page."""
    parts = [
        f"block(sticky: true, {_block(block)})"
        if isinstance(block, document.Paragraph) and isinstance(following, document.Inset)
        else _block(block)
        for block, following in pairwise([*blocks, None])
        if block
    ]
    return "{\n" + "\n".join(parts) + "\n}"


def _block(block: Block) -> str:
    match block:
        case document.Heading(level, text, badge, anchor, byline):
            heading = _labelled(f"heading(level: {level}, {_run((*text, '  ', badge) if badge else text)})", anchor)
            return f"{heading}\nbyline({_run(byline)})" if byline else heading
        case document.Paragraph(run, anchor):
            return _labelled(f"par({_run(run)})", anchor)
        case document.Display(math):
            return f"displayed($display({formula(math.laid_out(True))})$)"
        case document.Bullets(items, numbered):
            return f"{'enum' if numbered else 'list'}(tight: false, {', '.join(map(_run, items))})"
        case document.Table(header, widths, rows):
            head = ", ".join(_inline(Styled("strong", word)) for word in header)
            return f"rows({widths}, table.header({head}), {', '.join(_run(cell) for row in rows for cell in row)})"
        case document.Listing(lines):
            return f"inset({_blocks(document.Paragraph((Styled('code', line),)) for line in lines)})"
        case document.Figure(drawing, caption):
            parts = "\n".join([*map(_path, drawing.paths), *map(_label, drawing.labels)])
            return f"drawing({drawing.width:.0f}, {drawing.height:.0f}, {{{parts}}}, {_run(caption)})"
    return f"inset({_blocks(block.blocks)})"


def _labelled(code: str, anchor: str) -> str:
    return f"[#{code}<{anchor}>]" if anchor else code


def _run(run: Run) -> str:
    return "{[]; " + "; ".join(map(_inline, run)) + "}"


def _inline(inline: Inline) -> str:
    match inline:
        case Math():
            return f"${formula(inline.laid_out())}$"
        case Link(content, anchor):
            return f"link(<{anchor}>, {_run(content)})"
        case Badge(text, tone):
            return f"badge({', '.join(map(string, (text, *PALETTE[tone])))})"
        case Styled(style, text):
            return f"{_STYLES[style]}({_inline(text)})"
    return string(printable(inline))


def _path(path: Path) -> str:
    line, fill = (f'rgb("{code}")' for code in PALETTE[path.tone])
    points = "".join(f"({x:.1f}, {y:.1f})," for x, y in path.points)
    paint = "none" if path.kind == "area" else line
    inside = fill if path.kind in ("box", "area") else "none"
    return f"path(({points}), {paint}, {inside}, {path.width}, {'(3pt, 2pt)' if path.kind == 'dashed' else 'none'})"


def _label(label: Label) -> str:
    text = _inline(Styled("emphasis", label.text) if label.italic else label.text)
    return f"placed({label.at[0]:.1f}, {label.at[1]:.1f}, {label.align}, {text})"
