"""What every kind of case has: its own random numbers, its counts, its bugs, and the interpreter as its judge."""

import json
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


class Trial:
    """`counts` says what was done, and `bugs` what went wrong."""

    def __init__(self, key):
        self.random, self.counts, self.bugs = Random(key), Counter(), []
        self.subject = self.digest = ""

    def report(self, kind, detail=""):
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
        with suppress(TypeError, AttributeError, IndexError, ValueError, OverflowError):
            return [Run(problem, self.random, witness) for _ in range(count)]
        self.counts["claims that the interpreter could not run"] += 1
        return []

    def check(self, problem, certificate, runs):
        """Whether the interpreter had an opinion."""
        verdict = certificate["verdict"]
        if verdict in ("refuted", "ill-defined"):
            runs = self.runs(problem, 1, certificate.get("witness", {}))
        for run in runs:
            if run.rules_out(verdict, certificate.get("stage")):
                at = certificate.get("witness", run.values)
                self.report(f"the interpreter contradicts {verdict}", f"{problem.text}{at}: {run.stages}")
                break
        return any(run.is_clear for run in runs)

    def damage(self, original):
        with self.catching("damaging a certificate"):
            text = json.dumps(damaged(original, self.random))
            if text == json.dumps(original):
                return
            self.counts["damaged certificates"] += 1
            self.replay(json.loads(text), text)

    def replay(self, certificate, text):
        try:
            judgement = verify(certificate)
        except Rejected:
            return
        except Exception:
            self.report("a crash while replaying", f"{text}\n{traceback.format_exc(limit=-4)}")
            return
        self.counts["damaged certificates that still held"] += 1
        problem = parse_problem(certificate["statement"])
        if judgement.verdict != "conditional":
            self.check(problem, certificate, self.runs(problem, SAMPLES))
