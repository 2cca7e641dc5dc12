"""Refutes docs/examples/gallery/classics.claims, and writes docs/examples/gallery.md with its plots."""

from html import escape
from pathlib import Path

from lemmacheck.api.functions import findings_of
from lemmacheck.reports.appendix.drawing import FONT_SIZE, PALETTE, Drawing
from lemmacheck.reports.appendix.plots import plots
from lemmacheck.reports.findings import ClaimFinding

DOCS = Path(__file__).resolve().parent.parent / "docs" / "examples"
HEADING = "| False statement | Counterexample found | Plot |\n| --- | --- | --- |\n"


def svg(drawing: Drawing) -> str:
    parts = [f'<rect width="{drawing.width:.0f}" height="{drawing.height:.0f}" fill="white"/>']
    for path in drawing.paths:
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in path.points)
        paint = f'fill="none" stroke="{PALETTE[path.tone].line}" stroke-width="{path.width}"'
        parts.append(f'<polyline {paint} points="{points}"/>')
    for (x, y), text, align in ((label.at, label.text, label.align) for label in drawing.labels):
        anchor = {"left": "start", "center": "middle", "right": "end"}[align]
        parts.append(f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>')
    frame = f'viewBox="0 0 {drawing.width:.0f} {drawing.height:.0f}" font-family="sans-serif" font-size="{FONT_SIZE}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="300" {frame}>{"".join(parts)}</svg>\n'


def row(found: ClaimFinding) -> str:
    if found.verdict != "refuted":
        raise SystemExit(f"{found.name} is {found.verdict}")
    witness = ", ".join(f"`{name} = {value}`" for name, value in (found.outcome.witness or {}).items())
    picture = ""
    for figure in plots(found.problem, found.outcome)[:1]:
        (DOCS / "gallery" / f"{found.name}.svg").write_text(svg(figure.drawing))
        picture = f"![A plot of the counterexample](gallery/{found.name}.svg)"
    return f"| {found.claim.title} | {witness} | {picture} |\n"


def main() -> None:
    findings = findings_of(DOCS / "gallery" / "classics.claims", timeout=30, jobs=1, cache=False)
    page = DOCS / "gallery.md"
    page.write_text(page.read_text().partition(HEADING)[0] + HEADING + "".join(map(row, findings.claims)))


if __name__ == "__main__":
    main()
