"""The core of the kernel, and the extensions that a proof names."""

import json
from importlib import import_module
from pkgutil import iter_modules

import trusted

from lemmacheck.checkers import kernel
from lemmacheck.checkers.kernel import library
from lemmacheck.checkers.kernel.extensions import EXTENSION_OF
from lemmacheck.checkers.kernel.theorem import RULES
from lemmacheck.checkers.verifying import verify


def test_every_rule_is_in_the_core_or_in_its_extension():
    for module in iter_modules(kernel.__path__, f"{kernel.__name__}."):
        import_module(module.name)
    homes = {name: rule.__module__.rpartition(".")[2] for name, rule in RULES.items()}
    assert {name: home for name, home in homes.items() if home != "rules"} == EXTENSION_OF


def test_a_plain_verdict_rests_on_no_extension_printer_hint_or_converter():
    extensions, files = trusted.behind(trusted.SAMPLES["A polynomial inequality"])
    names = {file.stem for file in files} | {file.parent.name for file in files}
    assert extensions == () and {"normal", "lexer"} <= names
    assert names.isdisjoint({*EXTENSION_OF.values(), "printing", "hints", "nnet", "onnx", "smtlib"})


def test_a_verdict_inherits_the_extensions_of_its_facts():
    certificate = json.loads(library.certificate_path("periodicity").read_text(encoding="utf-8"))
    tail = json.loads(library.certificate_path("erf_tail").read_text(encoding="utf-8"))
    assert "inequalities" in verify(tail).extensions and "inequalities" not in verify(certificate).extensions
    certificate["steps"].insert(-1, ["fact", "erf_tail"])
    assert "inequalities" in verify(certificate).extensions
