"""Damaged files. Each reader must answer with a result or with an error that a user can read, and never a traceback."""

import re
import tempfile
from contextlib import suppress
from functools import partial
from itertools import compress
from pathlib import Path

from fuzzing.generating import random_claim
from fuzzing.mutating import whole_text
from fuzzing.trials import Trial
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.smtlib import read_smt2
from lemmacheck.claims.syntax.reading import parse_problem, read_file, read_text
from lemmacheck.claims.syntax.reading.problems import in_statement
from lemmacheck.cli.import_paper import _convert
from lemmacheck.workers.verification import replay_file

SAMPLES = Path(__file__).parent / "samples"
_LONGEST_SAMPLE = 6000
_TOKEN = re.compile(rb"\\?[A-Za-z_]+|[0-9.]+|\s+|.", re.DOTALL)
_STRAYS = [text.encode() for text in (*'()[]{}|"\\$%#,:-^0‖²∞“\u0301٣½', "..", "-1", "1e999", "1e-99999")]
_STRAYS += [b"\0", b"\xff", b"\xef\xbb\xbf", b"\xff\xfe", b"\r", b"\n", b"\x0c", b"9" * 5000, b"\\ud800", b"#1", b"nan"]


def _onnx_sample():
    import numpy as np
    from onnx import TensorProto, helper, numpy_helper

    node = helper.make_node
    nodes = [node("Reshape", "xs", "r"), node("Conv", "rk", "c", pads=[1, 1]), node("Relu", "c", "a")]
    nodes += [
        node("MaxPool", "a", "m", kernel_shape=[2]),
        node("Flatten", "m", "f"),
        node("Gemm", "fw", "y", alpha=0.5),
    ]
    weights = {"s": np.array([1, 1, 2]), "k": np.ones((1, 1, 2), "f"), "w": np.ones((2, 1), "f")}
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, n])] for name, n in (("x", 2), ("y", 1))]
    graph = helper.make_graph(nodes, "g", *ends, [numpy_helper.from_array(a, name) for name, a in weights.items()])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)]).SerializeToString()


def sample_files(folders, claims, certificates):
    """By ending, functions that give the contents to start from."""
    found = {".claims": [lambda seed=seed: whole_text(seed().problem).encode() for seed in claims]}
    found[".onnx"] = [partial(bytes, _onnx_sample())]
    found[".json"] = [path.read_bytes for path in certificates if path.stat().st_size < 2 * _LONGEST_SAMPLE]
    for ending in (".claims", ".smt2", ".tex", ".nnet"):
        files = [file for folder in (SAMPLES, *folders) for file in sorted(Path(folder).rglob(f"*{ending}"))]
        found[ending] = found.get(ending, []) + [partial(bytes, file.read_bytes()[:_LONGEST_SAMPLE]) for file in files]
    return found


def garbled(content, donor, random):
    tokens, others = _TOKEN.findall(content), _TOKEN.findall(donor)
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        start, origin = random.randint(0, len(tokens)), random.randrange(len(others))
        new = random.choice(
            [
                *[[], [random.choice(_STRAYS)], [bytes([random.randrange(256)])], [others[origin]], [others[origin]]],
                others[origin : origin + random.randint(1, 12)],
                tokens[start : start + random.randint(1, 3)] * random.choice([2, 2, 2, 150, 1200]),
            ]
        )
        tokens[start : start + random.choice([0, 0, 1, 1, 1, 1, 3, len(tokens)])] = new
    return b"".join(tokens)


def _statement(problem):
    return list(compress(problem.claim.clauses, in_statement(problem.claim.clauses))), dict(problem.definitions)


class ReaderTrial(Trial):
    def run(self, samples):
        ending = self.random.choice([*samples, ".claims", ".claims", ".tex"])
        content, donor = (self.random.choice(samples[ending])() for _ in range(2))
        if ending == ".claims" and self.random.random() < 0.3:
            content = random_claim(self.random)[1].encode()
        content = garbled(content, donor, self.random)
        self.concern(repr(content))
        with tempfile.TemporaryDirectory() as folder, self.catching(f"reading {ending}"):
            (path := Path(folder, f"input{ending}")).write_bytes(content)
            try:
                messages = self._read(path)
            except InputError as error:
                messages = [error.message]
            self.counts[f"{ending} files {'refused' if messages else 'read'}"] += 1
            if not all(messages):
                self.report("an error has no message")

    def _read(self, path):
        """The errors."""
        if path.suffix == ".json":
            return [replay.rejection for replay in replay_file(str(path), 1) if replay.rejection]
        if path.suffix == ".tex":
            document = read_text(_convert(path, None, [])[0])
        elif path.suffix in (".nnet", ".onnx"):
            document = read_text(f'claim c\nshow sum(network("{path.name}")([1, 2])) = 0', str(path))
        else:
            document = (read_smt2 if path.suffix == ".smt2" else read_file)(path)
        for problem in document.problems[:3]:
            self._compare_with_its_text(problem)
            lower(problem)
        return [error.message for error in document.errors]

    def _compare_with_its_text(self, problem):
        """The kernel judges the statement's text, so that must say what the file says."""
        with suppress(InputError):
            if _statement(parse_problem(problem.text)) == _statement(problem):
                return
        self.report("a statement's own text reads differently", problem.text)
