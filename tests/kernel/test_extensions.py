"""The core of the kernel, and the extensions that a proof names."""

import json
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import trusted

from lemmacheck.checkers import kernel
from lemmacheck.checkers.kernel import library
from lemmacheck.checkers.kernel.extensions import EXTENSION_OF
from lemmacheck.checkers.kernel.theorem import RULES
from lemmacheck.checkers.verifying import verify
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem

#: What only prints, suggests, converts or reads from the disk.
OFF_THE_PATH = {"printing", "printed", "hints", "documents", "loading", "files", "nnet", "onnx_graphs", "smtlib"}
VARIED = """
def twice(g, t) = g(g(t))
lemma c "A title"
  given n in size, A in real^(n, n), f in [0, 1] -> [0, 1]
  given x in (0, 1)
  let S = {t in real: |t| <= ln(2)}
  assume f is continuous and A^T = A
  show exists t in S: twice(f, x) + sum(A[i, i] for i in 1..n) >= prob(y > t for y ~ normal(0, 1))
  show x^2 = O(x) as x -> 0+
"""


def test_every_rule_is_in_the_core_or_in_its_extension():
    for module in iter_modules(kernel.__path__, f"{kernel.__name__}."):
        import_module(module.name)
    homes = {name: rule.__module__.rpartition(".")[2] for name, rule in RULES.items()}
    assert {name: home for name, home in homes.items() if home != "rules"} == EXTENSION_OF


def test_a_plain_verdict_rests_on_no_extension_printer_hint_or_converter():
    extensions, files = trusted.behind(trusted.SAMPLES["A polynomial inequality"])
    names = {file.stem for file in files} | {file.parent.name for file in files}
    assert extensions == () and {"normal", "lexer"} <= names
    assert names.isdisjoint({*EXTENSION_OF.values(), *OFF_THE_PATH})


def test_no_kind_of_clause_is_read_by_way_of_a_printer_or_a_hint():
    """Both are imported, for the messages of errors, so no import contract can say this."""
    ran = set()
    sys.setprofile(lambda frame, *_: ran.add(Path(frame.f_code.co_filename).stem))
    try:
        lower(parse_problem(VARIED))
    finally:
        sys.setprofile(None)
    assert "lexer" in ran and ran.isdisjoint(OFF_THE_PATH)


def test_only_a_file_that_was_read_is_reported():
    certificate = trusted.certificate_of(trusted.SAMPLES["A claim about a `.nnet` file"])
    certificate["files"]["decoy.nnet"] = certificate["files"]["scaled.nnet"]
    assert verify(certificate).files.keys() == {"scaled.nnet"}


def test_a_verdict_inherits_the_extensions_of_its_facts():
    certificate = json.loads(library.certificate_path("periodicity").read_text(encoding="utf-8"))
    tail = json.loads(library.certificate_path("erf_tail").read_text(encoding="utf-8"))
    assert "inequalities" in verify(tail).extensions and "inequalities" not in verify(certificate).extensions
    certificate["steps"].insert(-1, ["fact", "erf_tail"])
    assert "inequalities" in verify(certificate).extensions
