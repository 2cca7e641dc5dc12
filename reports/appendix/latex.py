"""LaTeX that compiles alone and inside a paper. templates/appendix.tex defines the commands that start with `lc`."""

from collections.abc import Iterable, Iterator
from importlib.resources import files

from lemmacheck.reports.appendix import document
from lemmacheck.reports.appendix.document import Badge, Block, Document, Inline, Link, Math, Run, Styled
from lemmacheck.reports.appendix.drawing import PALETTE, Label, Path
from lemmacheck.reports.typesetting import latex
from lemmacheck.reports.typesetting.text import printable

_SECTIONS = {1: "section", 2: "subsection", 3: "subsubsection"}
_STYLES = {"strong": "textbf", "emphasis": "emph"}
_PAINTS = {"line": "S", "dashed": "S", "box": "b", "area": "f"}


def write(appendix: Document) -> str:
    template = files(__package__).joinpath("templates/appendix.tex").read_text(encoding="utf-8")
    return template.replace("%BODY%", "\n\n".join(_blocks(appendix.blocks)))


def _blocks(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case document.Heading(level, text, badge, _, byline):
                yield rf"\{_SECTIONS[level]}*{{{_run((*text, ' ', badge) if badge else text)}}}"
                if byline:
                    yield rf"\lcbyline{{{_run(byline)}}}"
            case document.Paragraph(run):
                yield _run(run)
            case document.Display(math):
                yield rf"\lcdisplay{{{latex.formula(math.laid_out(True), displayed=True)}}}"
            case document.Bullets(items, numbered):
                lines = [r"\raggedright\itemsep=0pt", *(rf"\item {_run(item)}" for item in items)]
                yield _environment("enumerate" if numbered else "itemize", lines, "\n")
            case document.Table(header, widths, rows):
                head, *body = (
                    "".join(rf"\lccell{{{width}}}{{{_run(cell)}}}" for width, cell in zip(widths, row, strict=True))
                    for row in [[(Styled("strong", word),) for word in header], *rows]
                )
                yield "\n\n".join([r"\smallskip\lcrule", head, r"\lcrule", *body, r"\lcrule\smallskip"])
            case document.Listing(lines):
                yield _environment("lcinset", [rf"\small{_inline(Styled('code', line))}" for line in lines])
            case document.Figure(drawing, caption):
                paths = "\n".join(_path(path, drawing.height) for path in drawing.paths)
                labels = "%\n".join(_label(label, drawing.height) for label in drawing.labels)
                size = f"{{{drawing.width:.0f}}}{{{drawing.height:.0f}}}"
                yield rf"\lcfigure{size}{{{paths}}}{{{labels}}}{{{_run(caption)}}}"
            case document.Inset(inside):
                yield _environment("lcinset", _blocks(inside))


def _environment(name: str, parts: Iterable[str], separator: str = "\n\n") -> str:
    return f"\\begin{{{name}}}\n{separator.join(parts)}\n\\end{{{name}}}"


def _run(run: Run) -> str:
    return "".join(map(_inline, run))


def _inline(inline: Inline) -> str:
    match inline:
        case Math():
            return f"${latex.formula(inline.laid_out())}$"
        case Link(content):
            return _run(content)
        case Badge(text):
            return rf"\lcbadge{{{text}}}"
        case Styled("code", text):
            # A hash is too long for a narrow column, and has no place to break.
            pieces = (_inline(text[start : start + 32]) for start in range(0, len(text), 32))
            return r"\texttt{" + r"\allowbreak{}".join(pieces).replace(r"\_", r"\char95") + "}"
        case Styled(style, text):
            return rf"\{_STYLES[style]}{{{_inline(text)}}}"
    return latex.text(printable(inline))


def _path(path: Path, height: float) -> str:
    line, fill = (" ".join(f"{byte / 255:.2f}" for byte in bytes.fromhex(code[1:])) for code in PALETTE[path.tone])
    points = " ".join(f"{x:.1f} {height - y:.1f} {'l' if n else 'm'}" for n, (x, y) in enumerate(path.points))
    return f"{line} RG {fill} rg {path.width} w [{'3 2' * (path.kind == 'dashed')}] 0 d {points} {_PAINTS[path.kind]}"


def _label(label: Label, height: float) -> str:
    (x, y), text = label.at, _inline(Styled("emphasis", label.text) if label.italic else label.text)
    return rf"\lclabel{{{x:.1f}}}{{{height - y:.1f}}}{{{label.align[0]}}}{{{text}}}"
