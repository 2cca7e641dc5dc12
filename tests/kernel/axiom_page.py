"""Writes docs/reference/axioms.md from the library of facts."""

from pathlib import Path

from lemmacheck.checkers.kernel import library

PAGE = Path(__file__).resolve().parents[2] / "docs" / "reference" / "axioms.md"
_HEAD = """# The axioms

These {count} `cited` claims of `checkers/facts/` are believed without proof. A verdict rests on those that it lists,
and on [the kernel](../internals/trust.md). `lemmacheck facts NAME` prints an exact statement.
`python tests/kernel/axiom_page.py` writes this page, and a test keeps it current.
"""


def page():
    axioms = [problem.claim for name, problem in library.problems().items() if library.is_axiom(name)]
    lines, file = [_HEAD.format(count=len(axioms)).rstrip()], None
    for claim in axioms:
        if file != (file := Path(claim.place.file).name):
            lines += [
                "",
                f"## [{file}](../../checkers/facts/{file})",
                "",
                "| Axiom | Says | Source |",
                "| --- | --- | --- |",
            ]
        cells = (f"`{claim.name}`", claim.title, claim.at)
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
