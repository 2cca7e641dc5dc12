"""The functions that the package exports."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lemmacheck.api.results import BadInput, Mistake, Result, Results, Verification
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.formats.files import (
    Occupied,
    require_replaceable,
    require_writable_folder,
    write_output,
)
from lemmacheck.reports.findings import Findings
from lemmacheck.run.certificates import replay_certificates
from lemmacheck.run.checking import check_inputs, with_evidence
from lemmacheck.run.inputs import ENDINGS, Input, Unread, find_inputs, text_input
from lemmacheck.run.options import Options

_SYMPY = "<sympy>"


def check(
    source: Any,
    *,
    timeout: float = 10.0,
    jobs: int | None = None,
    cache: bool = True,
    select: str = "",
    repair: bool = False,
    scheduler: str | None = None,
    root: str | os.PathLike[str] | None = None,
) -> Results:
    """Checks the claims of `source`: a path, the text of a claims file, a SymPy relation, or a list of these.

    A string with a line break is text. The options are those of `lemmacheck check`, with `select` for `-k`.
    Raises BadInput if the input has mistakes, after checking every claim that could be read.
    """
    options = {"timeout": timeout, "jobs": jobs, "cache": cache, "select": select, "repair": repair}
    findings = findings_of(source, scheduler=scheduler, root=None if root is None else Path(root), **options)
    results = Results(findings)
    if errors := [found.error for found in findings.errors]:
        mistakes = (
            Mistake(file=e.place.file, line=e.place.line, column=e.place.column, message=e.message, hint=e.hint)
            for e in errors
        )
        raise BadInput(mistakes, results)
    return results


def report(
    source: Any,
    output: str | os.PathLike[str],
    *,
    max_chars: int | None = None,
    full: bool = False,
    force: bool = False,
    timeout: float = 10.0,
    jobs: int | None = None,
    cache: bool = True,
    select: str = "",
    repair: bool = False,
    scheduler: str | None = None,
    root: str | os.PathLike[str] | None = None,
) -> Results:
    """Writes an appendix for a review, in the format that the ending of `output` names: .md, .tex, .html or .pdf.

    `source` is whatever `check` takes, or the results of an earlier call, which are not checked again.
    Raises FileExistsError, unless `force` is set, if `output` has been edited or is not an earlier appendix.
    """
    from lemmacheck.reports import appendix
    from lemmacheck.run.appendices import render_appendices

    path = Path(output)
    if (ending := path.suffix.lower()) not in appendix.ENDINGS:
        raise ValueError(f"the appendix's name must end in {' or '.join(appendix.ENDINGS)}: {str(path)!r}")
    if max_chars is not None and ending != ".md":
        raise ValueError("max_chars shortens only Markdown; name an appendix that ends in .md")
    require_writable_folder(path.parent)
    with _naming_force():
        require_replaceable(path, force)
    options: dict[str, Any] = {"timeout": timeout, "jobs": jobs, "cache": cache, "select": select, "repair": repair}
    results = source if isinstance(source, Results) else check(source, scheduler=scheduler, root=root, **options)
    if not len(results):
        raise ValueError("there is no claim to report on")
    limits = Options(timeout, jobs, cache)
    contents = render_appendices(with_evidence(results._findings, limits), [ending], max_chars, full, limits)
    with _naming_force():
        write_output(path, contents[ending], force)
    return results


@contextmanager
def _naming_force() -> Iterator[None]:
    try:
        yield
    except Occupied as error:
        raise FileExistsError(error.errno, f"{error.strerror} (force=True replaces it)", error.filename) from None


def verify(source: Any, *, timeout: float = 60.0, jobs: int | None = None) -> list[Verification]:
    """Replays certificates in the kernel, with no search.

    `source` is a file, a folder, a certificate, a result, or a list of these. An open result has no certificate, so
    it is not `ok`.
    """
    certificates: list[str | tuple[str, object]] = []
    for item in _items(source):
        if isinstance(item, str | os.PathLike):
            certificates.append(os.fspath(item))
        elif isinstance(item, Result):
            certificates.append((f"<{item.name}>", item.certificate))
        else:
            certificates.append(("<certificate>", dict(item) if isinstance(item, Mapping) else item))
    if not certificates:
        raise ValueError("there is no certificate to verify")
    return [
        Verification(
            file=replay.file,
            ok=bool(replay),
            reason=replay.rejection,
            name=replay.name,
            verdict=replay.verdict,
            assurance=replay.assurance or None,
            axioms=replay.axioms,
            assumes=replay.assumes,
            statement=replay.statement,
            witness=replay.witness,
            assumed_statements=replay.assumed_statements,
        )
        for replay in replay_certificates(certificates, Options(timeout, jobs), lambda _: None)
    ]


def from_sympy(relation: Any, *, assume: Any = (), name: str = "claim_1") -> str:
    """The text of a claim that a SymPy relation holds wherever its symbols' assumptions and those in `assume` do.

    Raises BadInput for what the claim language cannot say in SymPy's sense.
    """
    from lemmacheck.formats.from_sympy import Untranslatable, claim_text

    try:
        with room_to_recurse():
            return claim_text(relation, _items(assume), name)
    except Untranslatable as refusal:
        message, hint = refusal.args
    except (RecursionError, ValueError):
        message, hint = "it is nested too deeply, or a number in it is too long", "split it up"
    raise BadInput([Mistake(file=_SYMPY, message=f"{name}: {message}", hint=hint)])


def findings_of(source: Any, **options: Any) -> Findings:
    """`check` with the internal model as its answer, and bad input among the findings."""
    settings = Options(**options)
    findings = check_inputs(_inputs(_items(source), settings.root), settings)
    if findings.interrupted:
        raise KeyboardInterrupt
    return findings


def _items(source: Any) -> list[Any]:
    is_single = isinstance(source, str | bytes | Mapping) or not isinstance(source, Iterable) or _is_sympy(source)
    return [source] if is_single else list(source)


def _is_sympy(item: object) -> bool:
    return "sympy" in sys.modules and isinstance(item, sys.modules["sympy"].Basic)


def _inputs(items: list[Any], root: Path | None) -> Iterator[Input | Unread]:
    """Files come first, then texts, then relations."""
    paths: list[str] = []
    texts: list[str] = []
    relations: list[str] = []
    for item in items:
        if isinstance(item, str) and ("\n" in item or not item):
            texts.append(item)
        elif isinstance(item, str) and " " in item and not item.endswith(ENDINGS) and not os.path.exists(item):
            hint = "if it is meant as text, write a whole claim, with a line for each clause"
            raise BadInput([Mistake(file=item, message="there is no such file or folder", hint=hint)])
        elif isinstance(item, str | os.PathLike):
            paths.append(os.fspath(item))
        elif isinstance(item, bool) or _is_sympy(item):
            relations.append(from_sympy(item, name=f"claim_{len(relations) + 1}"))
        else:
            raise TypeError(
                f"expected a path, the text of a claims file or a SymPy relation, not {type(item).__name__}"
            )
    if not items:
        raise BadInput([Mistake(file="<list>", message="there is no claim to check", hint="the list is empty")])
    yield from find_inputs(paths, root)
    for number, text in enumerate(texts, start=1):
        yield text_input(text, "<text>" if len(texts) == 1 else f"<text {number}>", root)
    if relations:
        yield text_input("".join(relations), _SYMPY)
