"""A seeded slice of each long run. Each has a fresh process, since z3's threads do not survive a fork."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fuzzing import campaign
from fuzzing.certificate_trials import stored_certificates
from fuzzing.faults import FAULTS
from lemmacheck.checkers.kernel.extensions import EXTENSION_OF
from lemmacheck.checkers.kernel.theorem import RULES
from lemmacheck.checkers.verifying import verify

CERTIFICATES = sorted((Path(__file__).parent / "samples" / "certificates").glob("*.json"))


def run(*arguments):
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", *arguments]
    done = subprocess.run(command, cwd=campaign.ROOT / "tests", env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("target", "count", "evidence"),
    [
        ("claims", 160, ["clauses evaluated both ways", "verdicts that cvc5 decided too", "damaged certificates"]),
        ("oddities", 60, ["clauses evaluated both ways"]),
        ("certificates", 150, ["damaged certificates", "new steps that were accepted, and evaluated"]),
        ("readers", 800, [f".{ending} files refused" for ending in ("claims", "smt2", "tex", "nnet", "onnx", "json")]),
    ],
)
def test_no_bug_turns_up(target, count, evidence):
    lines = (line.split(maxsplit=1) for line in run("fuzzing", target, "--count", str(count)).splitlines())
    assert set(evidence) <= {name for number, name in lines if int(number)}


def test_planted_faults_turn_up():
    signs = json.loads(run("fuzzing.faults"))
    assert [fault for fault in FAULTS if signs[fault] is None] == []
    assert [fault for fault, (_, kind) in signs.items() if "crash" in kind] == ["a reader crashes"]


def test_the_certificates_that_get_damaged_call_every_rule():
    called = {step[0] for found in stored_certificates(campaign.OWN_CERTIFICATES) for step in found["steps"]}
    assert called == {*RULES, *EXTENSION_OF}


@pytest.mark.parametrize("path", CERTIFICATES, ids=lambda path: path.stem)
def test_a_sample_certificate_holds_before_it_is_damaged(path):
    certificate = json.loads(path.read_text())
    assert verify(certificate).verdict == certificate["verdict"]
