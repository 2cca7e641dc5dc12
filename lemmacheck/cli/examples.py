"""`lemmacheck examples`: the library of encoded papers that ships in the package."""

import os
from collections.abc import Iterable
from pathlib import Path

import click

from lemmacheck.claims import papers
from lemmacheck.claims.syntax.reading import read_file
from lemmacheck.cli.streams import standard_screens, writing
from lemmacheck.formats.files import write_atomically
from lemmacheck.reports.findings import ExitStatus
from lemmacheck.run.library import usable_facts


def library() -> dict[str, Path]:
    folder = Path(papers.__path__[0])
    return {path.stem: path for ending in ("claims", "tex") for path in sorted(folder.glob(f"*.{ending}"))}


def list_examples() -> None:
    files = library()
    width = max(map(len, files), default=0)
    with standard_screens() as (out, _):
        for name, path in files.items():
            if path.suffix == ".tex":
                out.line("A small paper in LaTeX, to try `scan` on", lead=((f"{name:{width}}  ", "bold"),))
                continue
            document = read_file(path, facts=usable_facts)
            size = "1 claim" if len(document.problems) == 1 else f"{len(document.problems)} claims"
            out.line(document.paper, (f"  {size}", "dim"), lead=((f"{name:{width}}  ", "bold"),))
        out.line()
        out.line("Copy one out with: lemmacheck examples NAME")


def copy_examples(names: Iterable[str], folder: Path) -> ExitStatus:
    """Copies what the named files include, too. A file that is there already is left as it is."""
    files, status = library(), ExitStatus.OK
    originals: dict[Path, None] = {}
    for name in names:
        path = files.get(name.removesuffix(".claims").removesuffix(".tex"))
        if path is None:
            raise click.UsageError(f"there is no example {name!r}; the library has: {', '.join(files)}")
        originals |= dict.fromkeys([path] if path.suffix == ".tex" else map(Path, read_file(path).sources))
    for original in originals:
        copy, content = folder / original.name, original.read_bytes()
        with writing(copy):
            if not os.path.lexists(copy):
                write_atomically(copy, content)
                message = f"Wrote {copy}"
            elif copy.is_file() and copy.read_bytes() == content:
                message = f"{copy} is there already"
            else:
                message = f"{copy} exists and differs, so it was left alone; choose another folder with -o"
                status = ExitStatus.BAD_INPUT
        with standard_screens() as (out, _):
            out.line(message)
    return status
