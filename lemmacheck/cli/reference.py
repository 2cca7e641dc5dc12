"""`lemmacheck reference`: the pages of docs/guide and docs/reference, which ship in the package."""

from importlib.resources import files
from importlib.resources.abc import Traversable

import click


def _pages(part: str) -> dict[str, Traversable]:
    paths = files(f"lemmacheck.{part}").iterdir()
    return {path.name.removesuffix(".md"): path for path in paths if path.name.endswith(".md")}


def print_page(name: str) -> None:
    """As Markdown, followed by the names of all the pages."""
    parts = {part: _pages(part) for part in ("guide", "reference")}
    contents = "\n".join(f"  {part}: {', '.join(sorted(pages))}" for part, pages in parts.items())
    if not (page := (parts["guide"] | parts["reference"]).get(name.lower().removesuffix(".md"))):
        raise click.UsageError(f"there is no page {name!r}; choose one of these:\n{contents}")
    click.echo(page.read_text(encoding="utf-8"))
    click.echo(f"Pages for `lemmacheck reference PAGE`:\n{contents}")
