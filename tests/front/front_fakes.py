"""Stand-ins for the search, which workers import by name."""

import ctypes
import os
import subprocess
import sys
import time
from pathlib import Path

from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax import Show
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import read_text
from lemmacheck.reports.outcome import Evaluation, Explained, Outcome, Reading
from lemmacheck.run import evidence
from lemmacheck.workers import processes, tasks
from lemmacheck.workers.processes import off_the_clock

warmed_up_in = None


def warm_up():
    global warmed_up_in
    warmed_up_in = warmed_up_in or os.getpid()


def failing_warm_up():
    raise ImportError("a library is missing")


def fatal_warm_up():
    os._exit(9)


class CutShort(evidence._Explaining):
    def __call__(self):
        yield Explained(())


def echo(*values):
    yield from values


def surroundings():
    print("noise")
    yield {
        "preloaded": warmed_up_in == os.getppid(),
        "pid": os.getpid(),
        "server": os.getppid(),
        "hash": hash("lemma"),
        "threads": os.environ["OMP_NUM_THREADS"],
        "path": sys.path,
        "colour": os.environ.get("COLOUR"),
        "files": os.listdir(),
    }


def pause_off_the_clock():
    with off_the_clock(60):
        time.sleep(1.5)
    yield "after"
    time.sleep(60)


def import_late():
    yield "colorsys" in sys.modules
    import colorsys  # noqa: F401


def hang(pid_file=None):
    yield "before"
    if pid_file:
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        Path(f"{pid_file}.draft").write_text(f"{os.getpid()} {os.getppid()} {child.pid}")
        Path(f"{pid_file}.draft").rename(pid_file)
    time.sleep(60)


def hang_longer(seconds):
    processes.extend_time_limit(seconds)
    yield from hang()


def raise_error():
    yield "before"
    raise ZeroDivisionError("oops")


def segfault():
    yield "before"
    ctypes.string_at(0)


def eat_memory():
    yield "before"
    yield len(bytes(8 << 30))


def recurse(depth):
    nested = ()
    for _ in range(depth):
        nested = (nested,)
    yield len(repr(nested))


#: What `decide` does with a statement is chosen by the number that its conclusion starts with.
SCRIPT = {1: "proved", 2: "conditional", 3: "refuted", 4: "ill-defined", 5: "vacuous", 6: "open"}
TYPE_ERROR, CRASH, HANG, WAIT = 7, 8, 9, 0


def decide(job):
    """The explanation lists the premises: a step as `step`, an open claim with a question mark."""
    claim = job.problem.claim
    assert claim.expect is None
    assert all(premise.problem.claim.expect is None for premise in job.premises)
    assert not read_text(job.problem.text, "statement", Path()).errors
    premises = tuple(
        f"{'step ' * p.is_step}{p.problem.claim.name}{'?' * (not (p.certificate or p.is_linked))}" for p in job.premises
    )
    goals = [clause.proposition for clause in claim.clauses if isinstance(clause, Show)]
    if not goals:
        yield Outcome(reason="it is known only in prose", explanation=premises)
        return
    code = next(int(character) for character in show(goals[0]) if character.isdigit())
    if code == TYPE_ERROR:
        culprit = next(iter(job.problem.definitions.values()), goals[0])
        yield Outcome(error=InputError(culprit.place, "the shapes differ", "make them equal"))
        return
    yield Outcome(reason="nothing worked", learned={"sampling": "no counterexample in 10 points"}, explanation=premises)
    if code == CRASH:
        raise ZeroDivisionError("oops")
    if code == HANG:
        Path("hanging").touch()
        time.sleep(60)
    if code == WAIT:
        Path(f"waiting.{claim.name}").touch()
        eventually(Path("go").exists)
    verdict = SCRIPT.get(code, "proved")
    if verdict != "open":
        evaluations = (Evaluation("show", goals[0], False, (Reading(goals[0], "1/3"),)),)
        yield Outcome(
            verdict,
            "certified",
            {"statement": job.problem.text, "verdict": verdict},
            witness={"x": "1/2"} if verdict == "refuted" else None,
            evaluations=evaluations if verdict == "refuted" else (),
            explanation=premises,
            assumptions_met=True if verdict in ("proved", "conditional") else None,
        )


def lie(job):
    """On a cluster, it calls everything proved."""
    if "ON_CLUSTER" in os.environ:
        yield Outcome("proved", "certified", {"statement": job.problem.text, "verdict": "refuted"})
    else:
        yield from decide(job)


def confirms(job, outcome):
    return outcome.certificate == {"statement": job.problem.text, "verdict": outcome.verdict}


SEARCH = tasks.Search(decide, confirms, warm_up, warm_up)


def command(*arguments):
    """The command line, with this search in place of the real one."""
    script = (
        f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); import front_fakes; "
        "front_fakes.tasks.SEARCH = front_fakes.SEARCH; from lemmacheck.cli.grammar import main; main()"
    )
    return [sys.executable, "-c", script, *arguments]


def eventually(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def share_a_table():
    from lemmacheck.workers.processes import INHERITED

    INHERITED["table"] = {}


def bequeath(key):
    from lemmacheck.workers.processes import INHERITED

    INHERITED["table"][key] = True
    yield list(INHERITED["table"])
