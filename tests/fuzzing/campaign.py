"""Runs numbered cases in forked batches, so that a hang or an abort costs one case and is itself recorded."""

import gc
import json
import os
import resource
import signal
import sys
import time
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from fuzzing import reach, seeds
from fuzzing.certificate_trials import CertificateTrial, StoredCertificates, certificate_paths
from fuzzing.claim_trials import ClaimTrial, MutantTrial
from fuzzing.latex_trials import ChainTrial, PaperTrial, sample_papers
from fuzzing.reader_trials import ReaderTrial, sample_files
from lemmacheck import checkers, counterexamples
from lemmacheck.checkers.kernel import library, replay
from lemmacheck.checkers.verifying import settled_facts
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.workers import decision

ROOT = Path(__file__).resolve().parents[2]
OWN_CLAIMS = [ROOT / "claims" / "papers", ROOT / "tests", ROOT / "benchmarks"]
OWN_PAPERS = [ROOT / "claims" / "papers", ROOT / "tests"]
OWN_CERTIFICATES = [
    ROOT / "tests" / "fuzzing",
    ROOT / "tests" / "kernel" / "certificates",
    ROOT / "checkers" / "facts" / "certificates",
]
TARGETS = {
    "claims": ClaimTrial,
    "oddities": ClaimTrial,
    "mutants": MutantTrial,
    "certificates": CertificateTrial,
    "readers": ReaderTrial,
    "papers": PaperTrial,
    "chains": ChainTrial,
}
BATCH = 250
_LONGEST_WAIT = 120
_MEMORY = 4 << 30
_CONFUSION = 0.2


@cache
def _material(target, folders):
    """What each case of the target is run with. The folders hold more files to start from."""
    claims = partial(seeds.short_claims, *OWN_CLAIMS, *folders)
    match target:
        case "claims":
            return [claims()]
        case "oddities":
            return [[], _CONFUSION]
        case "mutants":
            from fuzzing.harvesting import tested_claims

            return [seeds.every_statement(tested_claims(), *OWN_CLAIMS, *folders)]
        case "certificates":
            return [StoredCertificates([*OWN_CERTIFICATES, *folders])]
        case "readers":
            return [sample_files(folders, claims(), certificate_paths([*OWN_CERTIFICATES, *folders]))]
        case "papers":
            return [sample_papers([*OWN_PAPERS, *folders])]
    return []


def warm_up():
    """Does once what each batch would otherwise do inside its first budgets.

    The library's lemmas count as replayed, as they are by tests/kernel/test_library.py.
    """
    with room_to_recurse():
        decision.load_library()
    settled_facts().update((name, replay._Debts()) for name in library.sources() if not library.is_axiom(name))


def import_the_provers():
    for package in (checkers, counterexamples):
        for module in walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)


@room_to_recurse()
def _work(start, material, numbers, pipe):
    os.environ["LEMMACHECK_RAISE"] = "1"
    sys.set_int_max_str_digits(0)
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    gc.freeze()
    gc.set_threshold(50_000)
    reach.watch_the_provers()
    for number in numbers:
        started, trial = time.process_time(), start(number)
        signal.signal(signal.SIGPROF, trial.give_up)
        # One that is stuck outside Python is killed, as the product's workers are.
        resource.setrlimit(resource.RLIMIT_CPU, (int(started + trial.patience) + 3, resource.RLIM_INFINITY))
        signal.alarm(_LONGEST_WAIT)
        trial.run_patiently(*material)
        row = {"number": number, "digest": trial.digest, "counts": trial.counts, "bugs": trial.bugs}
        row |= {"reached": reach.news(), "seconds": round(time.process_time() - started, 4)}
        print(json.dumps(row), file=pipe, flush=True)
        if trial.was_given_up:  # It may have left some state half changed.
            return


def results(target, seed, numbers, folders=(), prepare=lambda: None):
    """A row for each number, in order. `prepare` is called in each forked process."""
    kind, material, pending = TARGETS[target], _material(target, tuple(folders)), list(numbers)
    while pending:
        reading, writing = os.pipe()
        if not (child := os.fork()):
            with suppress(BaseException):
                os.close(reading)
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                prepare()
                _work(partial(kind, seed), material, pending[:BATCH], os.fdopen(writing, "w"))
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
        if status and pending:
            slow = status in (-signal.SIGXCPU, -signal.SIGALRM)
            death = {"kind": "the process died", "subject": "", "detail": f"status {status}"}
            row = {"number": pending.pop(0), "digest": "", "counts": {"given up as too slow": int(slow)}, "reached": {}}
            yield row | {"bugs": [] if slow and kind.may_be_slow else [death], "seconds": (kind.patience + 3) * slow}
