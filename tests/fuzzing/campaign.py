"""Runs numbered cases in forked batches, so that a hang or an abort costs one case and is itself recorded."""

import json
import os
import resource
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

from fuzzing.certificate_trials import CertificateTrial, stored_certificates
from fuzzing.claim_trials import ClaimTrial
from fuzzing.reader_trials import ReaderTrial, sample_files
from lemmacheck.checkers import budget
from lemmacheck.checkers.kernel import library, replay
from lemmacheck.checkers.verifying import settled_facts
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import read_file
from lemmacheck.workers import decision

ROOT = Path(__file__).resolve().parents[2]
OWN_CLAIMS = [ROOT / "claims" / "papers", ROOT / "tests", ROOT / "benchmarks"]
OWN_CERTIFICATES = [
    ROOT / "tests" / "fuzzing",
    ROOT / "tests" / "kernel" / "certificates",
    ROOT / "checkers" / "facts" / "certificates",
]
TARGETS = ("claims", "oddities", "certificates", "readers")
BATCH = 250
#: Seconds of processor time after which a case is given up. The product's workers are killed in the same way.
PATIENCE = 3
_LONGEST_WAIT = 120
_MEMORY = 4 << 30
_CONFUSION = 0.2


@cache
def seed_claims(*folders):
    """The claims to mutate: all but those that are known to fail, or are prose."""
    files = [file for folder in folders for file in sorted(Path(folder).rglob("*.claims"))]
    problems = [problem for file in files for problem in read_file(file).problems]
    problems += [library.problems()[name] for name, source in library.sources().items() if len(source.text) < 900]
    return [p for p in problems if p.claim.expect in (None, "proved") and "show" in p.claim.text and len(p.text) < 900]


def cases(target, seed, folders=()):
    """Maps the number of a case to its finished trial. The folders hold more files to start from."""
    problems = partial(seed_claims, *OWN_CLAIMS, *folders)
    certificates = partial(stored_certificates, [*OWN_CERTIFICATES, *folders])
    kind, *material = {
        "claims": lambda: (ClaimTrial, problems()),
        "oddities": lambda: (ClaimTrial, [], _CONFUSION),
        "certificates": lambda: (CertificateTrial, certificates()),
        "readers": lambda: (ReaderTrial, sample_files(folders, problems(), certificates())),
    }[target]()

    def case(number):
        trial = kind(f"{seed} {number}")
        trial.run(*material)
        return trial

    return case


def warm_up():
    """Does once what each batch would otherwise do inside its first budgets.

    The library's lemmas count as replayed, as they are by tests/kernel/test_library.py.
    """
    with room_to_recurse():
        decision.load_library()
    settled_facts().update((name, replay._Debts()) for name in library.sources() if not library.is_axiom(name))


@room_to_recurse()
def _work(case, numbers, pipe):
    # Budgets count processor time here, so that a busy machine does not starve the searches.
    budget.time = SimpleNamespace(monotonic=time.process_time)
    sys.set_int_max_str_digits(0)
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    for number in numbers:
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)
        signal.alarm(_LONGEST_WAIT)
        start, trial = time.process_time(), case(number)
        row = {"number": number, "digest": trial.digest, "counts": trial.counts, "bugs": trial.bugs}
        print(json.dumps({**row, "seconds": round(time.process_time() - start, 4)}), file=pipe, flush=True)


def results(case, numbers):
    """A row for each number, in order. `case` maps a number to a finished trial."""
    pending = list(numbers)
    while pending:
        reading, writing = os.pipe()
        if not (child := os.fork()):
            with suppress(BaseException):
                os.close(reading)
                _work(case, pending[:BATCH], os.fdopen(writing, "w"))
                os._exit(0)
            os._exit(1)
        os.close(writing)
        try:
            with os.fdopen(reading) as pipe:
                for line in pipe:
                    pending.pop(0)
                    yield json.loads(line)
        finally:
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status:
            slow = status in (-signal.SIGPROF, -signal.SIGALRM)
            bugs = [] if slow else [{"kind": "the process died", "subject": "", "detail": f"status {status}"}]
            counts = {"given up as too slow": int(slow)}
            yield {"number": pending.pop(0), "digest": "", "counts": counts, "bugs": bugs, "seconds": PATIENCE * slow}


def totals(rows):
    counts = Counter()
    for row in rows:
        counts.update(row["counts"])
        counts.update(f"BUG: {bug['kind']}" for bug in row["bugs"])
    counts["distinct inputs"] = len({row["digest"] for row in rows} - {""})
    counts["seconds of processor time"] = round(sum(row["seconds"] for row in rows))
    return counts
