"""A run from end to end: read the inputs, check their claims, and gather the findings."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from lemmacheck import __version__
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.reports.findings import DocumentFindings, ErrorFinding, Findings
from lemmacheck.run.cache import Cache
from lemmacheck.run.dispatch import Dispatcher
from lemmacheck.run.evidence import Evidence
from lemmacheck.run.gaps import find_claims
from lemmacheck.run.inputs import Input, Unread, file_sha256, read_inputs, refusal
from lemmacheck.run.options import Options
from lemmacheck.run.repairs import Repairs
from lemmacheck.run.schedule import Check, Schedule
from lemmacheck.workers import tasks
from lemmacheck.workers.cluster import Cluster
from lemmacheck.workers.pool import Pool, Progress


def check_inputs(
    inputs: Iterable[Input | Unread],
    options: Options,
    watch: Callable[[Progress], None] = lambda _: None,
    search: tasks.Search = tasks.SEARCH,
) -> Findings:
    """Ctrl-C ends the run early, and the findings say so. Raises ConnectionError if a cluster cannot be used."""
    started, interrupted = time.monotonic(), True
    planned: list[tuple[Input, set[str], dict[str, Check]]] = []
    dispatcher = evidence = repairs = None
    with contextlib.suppress(KeyboardInterrupt), room_to_recurse(), contextlib.ExitStack() as stack:
        pool = stack.enter_context(Pool(options.jobs))
        cluster = stack.enter_context(Cluster(options.scheduler, pool.post)) if options.scheduler else None
        dispatcher = Dispatcher(pool, search, Cache.for_this_installation() if options.cache else None, cluster)
        schedule = Schedule(
            dispatcher,
            lambda job: tasks.Deciding(replace(job, is_traced=options.trace), search.decide),
            options.timeout,
        )
        for source in read_inputs(inputs, options.timeout, pool):
            wanted = list(filter(options.selects, (problem.claim.name for problem in source.document.problems)))
            planned.append((source, set(wanted), schedule.add(source.document, wanted)))
        if planned and not any(wanted or source.document.errors for source, wanted, _ in planned):
            planned.append((_nothing_to_check(planned[0][0].document.file, options.select), set(), {}))
        schedule.run(watch)
        if options.evidence:
            evidence = Evidence(dispatcher, options.timeout)
            evidence.run((f for source, _, checks in planned for f in find_claims(source.document, checks)), watch)
        if options.repair:
            repairs = Repairs(dispatcher, schedule, options.timeout, options.repair_only or options.only)
            repairs.run((checks for _, _, checks in planned), watch)
        interrupted = False
    reported: set[object] = set()
    families = map(Path, filter(None, os.environ.get("LEMMACHECK_FAMILIES", "").split(os.pathsep)))
    findings = Findings(
        tuple(_document_findings(*plan, options.select, repairs, reported) for plan in planned),
        __version__,
        options.timeout,
        time.monotonic() - started,
        interrupted,
        cached_timeout=options.timeout * dispatcher.stretch if dispatcher else 0.0,
        families=tuple((path.name, file_sha256(path)) for path in families),
    )
    return evidence.added_to(findings) if evidence else findings


def with_evidence(findings: Findings, options: Options) -> Findings:
    """For the findings of a run that gathered none."""
    with room_to_recurse(), Pool(options.jobs) as pool:
        cache = Cache.for_this_installation() if options.cache else None
        evidence = Evidence(Dispatcher(pool, tasks.SEARCH, cache, None), options.timeout)
        evidence.run((f for d in findings.documents for f in (*d.claims, *d.supporting)), lambda _: None)
        return evidence.added_to(findings)


def _nothing_to_check(file: str, select: str) -> Input:
    """An error, or a slip of the hand would pass for success."""
    if select:
        return refusal(file, f"no claim has `{select}` in its name", "change -k, or leave it out")
    return refusal(file, "there is no claim to check", "a claim starts with a line such as `lemma my_lemma`")


def _document_findings(
    source: Input,
    wanted: set[str],
    checks: Mapping[str, Check],
    select: str,
    repairs: Repairs | None,
    reported: set[object],
) -> DocumentFindings:
    document = source.document
    claims = [repairs.added_to(found, checks) if repairs else found for found in find_claims(document, checks)]
    errors = [*document.errors, *(check.error for check in checks.values() if check.error)]
    errors.sort(key=lambda error: (error.place.file, error.place.line, error.place.column))
    return DocumentFindings(
        document.file,
        document.paper,
        document.source,
        source.sha256,
        tuple(_with_source_lines(errors, document.sources, reported)),
        claims=tuple(found for found in claims if found.name in wanted),
        supporting=tuple(found for found in claims if found.name not in wanted),
        attachments=source.attachments,
        root=source.root,
        select=select,
        left_out=sum(problem.claim.name not in checks for problem in document.problems),
    )


def _with_source_lines(
    errors: Iterable[InputError], sources: Mapping[str, str], reported: set[object]
) -> Iterator[ErrorFinding]:
    """Each error once, though every claim that mentions a faulty definition meets it, in whatever file."""
    lines: dict[str, list[str]] = {}
    for error in errors:
        place = error.place
        key = (os.path.abspath(place.file), place.line, place.column, error.message)
        if key in reported:
            continue
        reported.add(key)
        if place.file not in lines:
            lines[place.file] = sources.get(place.file, "").split("\n")
        yield ErrorFinding(error, "".join(lines[place.file][place.line - 1 : place.line]))
