"""What every kind of case has: its own random numbers, its counts, its bugs, and the interpreter as its judge."""

import json
import signal
import traceback
import zlib
from collections import Counter
from contextlib import contextmanager, suppress
from random import Random

from fuzzing.damaging import damaged
from fuzzing.inputs import Run
from lemmacheck.checkers.budget import OutOfTime
from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.verifying import verify
from lemmacheck.claims.syntax.reading import parse_problem

SAMPLES = 6


class _GivenUp(BaseException):
    pass


class Trial:
    """`counts` says what was done, and `bugs` what went wrong."""

    #: Seconds of processor time after which a case is given up, and whether that is no bug.
    patience, may_be_slow = 2, True

    def __init__(self, seed, number):
        self.random, self.number, self.counts, self.bugs = Random(f"{seed} {number}"), number, Counter(), []
        self.subject = self.digest = ""
        self.was_given_up = False

    def run_patiently(self, *material):
        """`give_up` must be the handler of SIGPROF."""
        with suppress(_GivenUp):
            signal.setitimer(signal.ITIMER_PROF, self.patience)
            self.run(*material)
            signal.setitimer(signal.ITIMER_PROF, 0)

    def give_up(self, _, frame):
        self.counts["given up as too slow"] += 1
        if not self.may_be_slow:
            self.report("a hang", "".join(traceback.format_stack(frame)[:24]))
        self.was_given_up = True
        raise _GivenUp

    def report(self, kind, detail=""):
        if not self.was_given_up:  # A library may turn the interruption into an error of its own.
            self.bugs.append({"kind": kind, "subject": self.subject, "detail": str(detail)})

    @contextmanager
    def catching(self, doing):
        try:
            yield
        except OutOfTime:
            pass
        except Exception:
            self.report(f"a crash while {doing}", traceback.format_exc(limit=-4))

    def concern(self, subject):
        self.subject, self.digest = subject, zlib.crc32(subject.encode(errors="replace"))

    def runs(self, problem, count, witness=None):
        # The interpreter checks no types, so it can stumble where the product broadcasts an empty sum, for instance.
        with suppress(TypeError, AttributeError, LookupError, ValueError, OverflowError):
            runs, missed = [], 0
            while len(runs) < count + min(missed, 3 * count - 3) and not any(run.is_exhausted for run in runs):
                runs.append(Run(problem, self.random, witness))
                missed += runs[-1].is_excluded
            return runs
        self.counts["claims that the interpreter could not run"] += 1
        return []

    def check(self, problem, certificate, runs):
        """Whether the interpreter had an opinion. On a proof it has one only at an input that meets the assumptions."""
        verdict = certificate["verdict"].replace("conditional", "proved")
        if verdict in ("refuted", "ill-defined"):
            runs = self.runs(problem, 1, certificate.get("witness", {}))
        for run in runs:
            if run.rules_out(verdict, certificate.get("stage")):
                if self._may_rest_on_a_falsehood(certificate):
                    return False
                at = certificate.get("witness", run.values)
                self.report(f"the interpreter contradicts {verdict}", f"{problem.text}{at}: {run.stages}")
                break
        return any(run.is_clear and (run.complete or verdict != "proved") for run in runs)

    def _may_rest_on_a_falsehood(self, certificate):
        assumed = (parse_problem(lemma["statement"]) for lemma in certificate["lemmas"] if "steps" not in lemma)
        return any(run.rules_out("proved") for problem in assumed for run in self.runs(problem, 10 * SAMPLES))

    def damage(self, original):
        with self.catching("damaging a certificate"):
            text = json.dumps(damaged(original, self.random))
            if text == json.dumps(original):
                return
            self.counts["damaged certificates"] += 1
            self.replay(json.loads(text), text)

    def replay(self, certificate, text):
        try:
            verify(certificate)
        except Rejected:
            return
        except Exception:
            self.report("a crash while replaying", f"{text}\n{traceback.format_exc(limit=-4)}")
            return
        self.counts["damaged certificates that still held"] += 1
        problem = parse_problem(certificate["statement"])
        self.check(problem, certificate, self.runs(problem, SAMPLES))
