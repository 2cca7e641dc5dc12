"""`lemmacheck reference`: the pages of docs/reference, which ship in the package."""

from importlib.resources import files

import click


def print_page(name: str) -> None:
    """As Markdown, followed by the names of the other pages."""
    paths = files("lemmacheck.reference").iterdir()
    pages = {path.name.removesuffix(".md"): path for path in paths if path.name.endswith(".md")}
    if not (page := pages.pop(name.lower().removesuffix(".md"), None)):
        raise click.UsageError(f"there is no page {name!r}; choose one of {', '.join(sorted(pages))}")
    click.echo(page.read_text(encoding="utf-8"))
    click.echo(f"Other pages, for `lemmacheck reference PAGE`: {', '.join(sorted(pages))}")
