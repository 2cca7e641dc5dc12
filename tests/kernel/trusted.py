"""`make trusted`: counts the lines behind some verdicts, and writes their table in docs/internals/trust.md.

A file counts in full if any of its functions runs while the certificate is replayed, with all the facts that it cites.
"""

import base64
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from lemmacheck.checkers.verifying import verify
from lemmacheck.claims.syntax.grammar import room_to_recurse

ROOT = Path(__file__).resolve().parents[2]
TRUSTED = {path for folder in ("claims", "checkers/kernel") for path in (ROOT / folder).rglob("*.py")}
#: Declarations, which matter although nothing in them may run.
ALWAYS = {ROOT / "claims" / name for name in ("core/signature.py", "syntax/__init__.py", "syntax/grammar.py")}
SAMPLES = {
    "A polynomial inequality": "tests/kernel/certificates/certified.json",
    "A counterexample": "tests/kernel/certificates/refuted.json",
    "Cauchy-Schwarz, for any length": "checkers/facts/certificates/cauchy_schwarz.json",
    "The Gaussian tail": "checkers/facts/certificates/erf_tail.json",
    "Weyl's inequality": "checkers/facts/certificates/weyl_perturbation.json",
    "Hoeffding's lemma, for any law": "checkers/facts/certificates/hoeffding_lemma_for_means.json",
    "A claim about a `.nnet` file": "tests/structures/networks/scaled.nnet",
    "A claim about an ONNX file": "tests/structures/networks/halve.onnx",
}
HEADING = "| Verdict | Extensions | Lines | Of them, in the kernel |\n| --- | --- | --- | --- |\n"


def certificate_of(sample):
    """For a network, that of a claim which needs nothing but reading it and applying it."""
    path = ROOT / sample
    if path.suffix == ".json":
        return json.loads(path.read_text(encoding="utf-8"))
    output = f'network("{path.name}")([x])[1]'
    return {
        "format": 1,
        "claim": "c",
        "verdict": "proved",
        "statement": f"claim c\n  given x in real\n  show {output} = {output}\n",
        "files": {path.name: base64.b64encode(path.read_bytes()).decode()},
        "lemmas": [],
        "terms": [["and", None]],
        "steps": [["tautology", {"term": 0}, []]],
    }


def _replayed(sample):
    seen, certificate = set(), certificate_of(sample)
    with room_to_recurse():
        sys.setprofile(lambda frame, *_: seen.add(frame.f_code.co_filename))
        judgement = verify(certificate)
        sys.setprofile(None)
    return judgement.extensions, {Path(file).resolve() for file in seen} & TRUSTED | ALWAYS


def behind(sample):
    """The extensions and the files, in a new process, since the kernel remembers what it has replayed."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_replayed, sample).result()


def row(title, extensions, files):
    kernel = {file for file in files if file.parent.name == "kernel"}
    counts = (sum(len(file.read_text(encoding="utf-8").splitlines()) for file in part) for part in (files, kernel))
    return f"| {title} | {', '.join(extensions)} | {' | '.join(f'{count:,}' for count in counts)} |\n"


if __name__ == "__main__":
    page = ROOT / "docs/internals/trust.md"
    before, after = page.read_text(encoding="utf-8").split(HEADING)
    rows = "".join(row(title, *behind(sample)) for title, sample in SAMPLES.items())
    table = HEADING + rows + row("All that is trusted", ["all"], TRUSTED)
    page.write_text(before + table + after[after.index("\n\n") + 1 :], encoding="utf-8")
    print(table)
