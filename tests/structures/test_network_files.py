import copy
import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from structure_tools import outcome, statement, truth, value

from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.kernel.evaluation import enclose
from lemmacheck.checkers.verifying import verify
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax.reading import read_file
from lemmacheck.claims.theories import files
from lemmacheck.workers import tasks
from lemmacheck.workers.decision import decide
from lemmacheck.workers.jobs import Job

#: relu(x1 - x2) + relu(x2 - x1) + 0.1
NNET = "// A comment\n2,2,1,2,\n2,2,1,\n0,\n-inf,-2,\ninf,2,\n0,0,0,\n1,1,1,\n1,-1,\n-1,1e0,\n0,\n0,\n1,1,\n0.1,\n"
IMAGE = [1, 2, 4, 4]
node = helper.make_node
ONE_ARGUMENT = ["Erf", "Gelu", "Elu", "Selu", "Softplus", "Softsign", "HardSigmoid", "HardSwish", "Softmax"]
ONE_ARGUMENT += ["LogSoftmax", "ReduceSum", "ReduceProd", "ReduceMin"]
EXTERNAL = {"save_as_external_data": True, "location": "m.onnx.data", "size_threshold": 0}
RESHAPE = node("Reshape", "xt", "y")
SAMPLES = Path(__file__).with_name("networks")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def model(nodes, shape, weights, opset=20):
    """A weight that is given as a tuple is random, with that shape."""
    rng = np.random.default_rng(0)
    arrays = {
        n: rng.uniform(0.1, 1, w).astype("f") if isinstance(w, tuple) else np.array(w) for n, w in weights.items()
    }
    ends = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, s)] for name, s in (("x", shape), ("y", None))]
    graph = helper.make_graph(nodes, "g", *ends, [numpy_helper.from_array(a, name) for name, a in arrays.items()])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])


@pytest.mark.parametrize(
    ("nodes", "shape", "weights"),
    [
        ([node("Gemm", "xwb", "y", alpha=0.5, beta=2.0, transA=1, transB=1)], [3, 2], {"w": (4, 3), "b": (4,)}),
        ([node("MatMul", "xw", "h"), node("Relu", "h", "r"), node("Add", "rx", "y")], [1, 3], {"w": (3, 3)}),
        ([node("MatMul", "wx", "h"), node("MatMul", "hv", "y")], [2, 3, 2], {"w": (4, 3), "v": (2,)}),
        ([node("Conv", "xwb", "y", pads=[1, 0, 0, 1], strides=[2, 1])], IMAGE, {"w": (3, 2, 2, 3), "b": (3,)}),
        ([node("Conv", "xw", "y", group=2, dilations=[2, 1])], IMAGE, {"w": (4, 1, 2, 2)}),
        ([node("Conv", "xw", "y", auto_pad="SAME_UPPER")], IMAGE, {"w": (1, 2, 2, 2)}),
        ([node("Conv", "xw", "y", auto_pad="SAME_LOWER")], [1, 1, 5], {"w": (2, 1, 2)}),
        ([node("MaxPool", "x", "y", kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1])], IMAGE, {}),
        ([node("AveragePool", "x", "y", kernel_shape=[2, 2], pads=[1, 1, 0, 0])], IMAGE, {}),
        ([node("AveragePool", "x", "y", kernel_shape=[2, 2], pads=[1, 1, 1, 1], count_include_pad=1)], IMAGE, {}),
        ([node("GlobalAveragePool", "x", "h"), node("Squeeze", "h", "y")], IMAGE, {}),
        ([node("BatchNormalization", "xsbmv", "y", epsilon=0.01)], IMAGE, dict.fromkeys("sbmv", (2,))),
        ([node("Transpose", "x", "t", perm=[0, 2, 3, 1]), node("Flatten", "t", "y")], IMAGE, {}),
        (
            [node("Reshape", "xs", "r"), node("LeakyRelu", "r", "l"), node("Concat", "rl", "y", axis=1)],
            [2, 2, 2],
            {"s": [0, -1]},
        ),
        (
            [node("Sub", "xw", "d"), node("Div", "dw", "q"), node("Clip", ["q", "", "c"], "y")],
            [2, 3],
            {"w": (3,), "c": ()},
        ),
        *(([node(op, "x", "y")], [2, 3], {}) for op in ONE_ARGUMENT),
        ([node("Gelu", "x", "y", approximate="tanh")], [1, 3], {}),
        ([node("Elu", "x", "y", alpha=0.5)], [1, 5], {}),
        ([node("Softmax", "x", "y", axis=1)], [2, 2, 2], {}),
        ([node("LayerNormalization", "xsb", "y", axis=1)], [2, 2, 2], {"s": (2, 2), "b": (2,)}),
        ([node("Exp", "x", "e"), node("Sqrt", "e", "r"), node("Log", "r", "l"), node("Div", "lr", "y")], [1, 3], {}),
        ([node("Pow", "xk", "y")], [1, 3], {"k": np.float32(3)}),
        ([node("ReduceMean", "xa", "h"), node("Sub", "xh", "y")], IMAGE, {"a": [-1, 1]}),
        ([node("ReduceMax", "xa", "y", keepdims=0)], IMAGE, {"a": [2]}),
        ([node("ReduceSum", "x", "y", noop_with_empty_axes=1)], [2, 2], {}),
        ([node("Gather", "xk", "y", axis=2)], IMAGE, {"k": [[3, -1], [0, 1]]}),
        ([node("Slice", "xsead", "y")], IMAGE, {"s": [-1, 1], "e": [-(2**63), 2**63 - 1], "a": [2, -1], "d": [-2, 2]}),
        ([node("Split", "x", "abc", axis=1, num_outputs=3), node("Concat", "cab", "y", axis=1)], [2, 5], {}),
        ([node("Pad", "xpc", "y")], [2, 2], {"p": [0, 1, 2, 0], "c": ()}),
        ([node("Pad", "xp", "y", mode="reflect")], [2, 3], {"p": [1, 2, 0, 1]}),
        ([node("Expand", "xs", "y")], [2, 1], {"s": [2, 1, 3]}),
        (
            [node("Shape", "x", "s", start=1), node("Div", "sk", "h"), node("Concat", "hm", "t", axis=0), RESHAPE],
            [1, 7, 3],
            {"k": [2, 3], "m": [-1]},
        ),
        (
            [node("Constant", "", "s", value_ints=[1, 2]), node("ConstantOfShape", "s", "z"), node("Max", "xz", "y")],
            [1, 2],
            {},
        ),
    ],
)
def test_operators_agree_with_the_reference_evaluator(nodes, shape, weights):
    onnx.save(stored := model(nodes, shape, weights), "m.onnx")
    x = np.random.default_rng(1).integers(-8, 9, shape).astype("f") / 4
    (expected,) = ReferenceEvaluator(stored).run(None, {"x": x})
    assert outputs(x.ravel().tolist()) == pytest.approx(expected.ravel().tolist(), abs=1e-4)


def outputs(x):
    return value(f'network("m.onnx")({x})', convert=lambda term: float(enclose(term).low))


def test_an_early_softmax_takes_all_the_later_axes_together():
    onnx.save(model([node("Softmax", "x", "y")], [1, 2, 2], {}, opset=11), "m.onnx")
    assert outputs([0, 0, 0, 0]) == [1 / 4] * 4


def test_integers_divide_towards_zero():
    nodes = [node("Div", "uv", "q"), node("Cast", "q", "f", to=onnx.TensorProto.FLOAT), node("Add", "xf", "y")]
    onnx.save(model(nodes, [2], {"u": [7, -7], "v": [2]}), "m.onnx")
    assert outputs([0, 0]) == [3, -3]


@pytest.mark.parametrize("problem", read_file(SAMPLES / "networks.claims").problems, ids=lambda p: p.claim.name)
def test_the_sample_files_get_their_verdicts(problem):
    found = next(outcome for outcome in decide(Job(problem, seconds=60)) if outcome.verdict != "open")
    assert found.verdict == problem.claim.expect


@pytest.mark.parametrize(
    ("nodes", "weights", "message"),
    [
        ([node("LSTM", "x", "y")], {}, "the operator LSTM is not supported"),
        ([node("Relu", "x", "y", domain="other")], {}, "the operator Relu is not supported"),
        ([node("Gemm", "xw", "y", unheard=1)], {"w": (2, 2)}, "Gemm node .* 'unheard'"),
        ([node("MatMul", "xw", "y")], {"w": (1, 2)}, "inner sizes"),
        ([node("Add", "xw", "y")], {"w": [np.nan]}, "not a number"),
        ([node("Add", "xz", "y")], {}, "not computed before"),
        ([node("Cast", "x", "y", to=onnx.TensorProto.INT64)], {}, "would round"),
        ([node("Div", "wx", "y")], {"w": (1,)}, "divisor may be zero"),
        ([node("Sqrt", "x", "y")], {}, "may be negative"),
        ([node("Log", "x", "y")], {}, "may not be positive"),
        ([node("Pow", "xw", "y")], {"w": (1,)}, "no natural number"),
        ([node("Mul", "uu", "y")], {"u": [2**40]}, "overflow"),
        ([node("Add", "xw", "y")], {"w": [1j]}, "COMPLEX128 are not supported"),
        ([node("MaxPool", "x", "y", kernel_shape=[1], ceil_mode=1)], {}, "ceil_mode is not supported"),
        ([node("Relu", "x", "z")], {}, "output .* missing"),
        ([node("Mul", "uv", "y")], {"u": (2000, 1), "v": (2000,)}, "more than 1000000"),
    ],
)
def test_what_is_not_understood_is_refused(nodes, weights, message):
    onnx.save(model(nodes, ["batch", 2], weights), "m.onnx")
    with pytest.raises(InputError, match=message):
        statement('given t in real; show network("m.onnx")([t, 2]) = 0')


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.onnx", b"\xff" * 9, "damaged"),
        ("m.onnx", b"", "no ONNX graph"),
        ("m.nnet", b"\xff\x00", "line 1 should have 4 numbers"),
        ("m.nnet", NNET[:-5].encode(), "ends too early"),
        ("m.nnet", (NNET + "1,\n").encode(), "line 15 comes after"),
        ("m.nnet", NNET.replace("1e0", "nan").encode(), "line 10 should have 2 numbers"),
        ("m.nnet", b"1,2,1,2\n99999,99999\n", "more than 1000000 weights"),
        ("m.nnet", NNET.replace("-inf,-2", "0,3").encode(), "minimum above its maximum"),
        ("m.nnet", NNET.replace("1,1,1,", "1,0,1,").encode(), "range of 0"),
        ("m.nnet", NNET.replace("0,0,0,", "0,1,").encode(), "line 7 should have 3 numbers"),
        ("m.nnet", NNET.replace("-inf,-2", "inf,-2").encode(), "line 5 should have 2 numbers"),
        ("m.txt", b"", "ends in .onnx or .nnet"),
    ],
)
def test_damaged_files(folder, name, content, message):
    (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        value(f'network("{name}")([1, 2])')


def test_missing_huge_and_absolute_files(folder, monkeypatch):
    (folder / "m.nnet").write_text(NNET)
    monkeypatch.setattr(files, "_MAX_BYTES", 10)
    for name, message in (("m.nnet", "larger than"), ("n.nnet", "there is no file"), (folder / "m.nnet", "relative")):
        with pytest.raises(InputError, match=message):
            value(f'network("{name}")([1, 2])')


def test_a_nnet_file_is_exact_and_its_relus_count(folder):
    (folder / "m.nnet").write_text(NNET)
    assert truth('network("m.nnet")([1/3, 1]) = [23/30] and activation_regions(network("m.nnet"), -1, 1) = 2')


def test_a_certificate_holds_its_network_and_a_changed_file_is_noticed(folder):
    (home := folder / "paper").mkdir()
    (home / "m.nnet").write_text(NNET)
    (home / "a.claims").write_text('def f = network("m.nnet")\nclaim c\ngiven x in [0, 1]^2\nshow f(x)[1] <= 1.1')
    job = Job(read_file(home / "a.claims").problems[0], seconds=60)
    *_, found = decide(job)
    assert tasks.SEARCH.confirms(job, found)

    (home / "m.nnet").write_text(NNET.replace("0.1", "0.2"))
    assert not tasks.SEARCH.confirms(job, found)
    certificate = json.loads(json.dumps(found.certificate))
    assert verify(certificate).verdict == "proved"
    (folder / "m.nnet").write_text(NNET)
    for enclosed in ({}, files.enclosures(job.problem), {"m.nnet": "?"}, 7):
        with pytest.raises(Rejected):
            verify({**copy.deepcopy(certificate), "files": enclosed})


@pytest.mark.parametrize(
    ("clauses", "verdict"),
    [
        ("show f([-7]) = [5] and f([75]) = [7.5] and f([1000]) = [10]", "proved"),
        ("given x in real^1; show 5 <= f(x)[1] <= 10", "proved"),
        ("given x in [50, 100]^1; show f(x)[1] = x[1] / 10", "proved"),
        ("given x in [50, 101]^1; show f(x)[1] = x[1] / 10", "refuted"),
        ("given x in [50, 100]^1; show f(x + 1)[1] = (x[1] + 1) / 10", "refuted"),
        ("given x in real^1; assume x[1] >= 50; show x[1] <= 100 or f(x)[1] = x[1] / 10", "refuted"),
    ],
)
def test_a_nnet_header_clips_and_scales(folder, clauses, verdict):
    (folder / "m.nnet").write_bytes((SAMPLES / "scaled.nnet").read_bytes())
    assert outcome(clauses, 'def f = network("m.nnet")').verdict == verdict


def test_a_network_with_irrational_weights_is_bounded_by_branching():
    nodes = [node("MatMul", "xu", "a"), node("BatchNormalization", "asbmv", "n"), node("LeakyRelu", "n", "r")]
    weights = {"u": (2, 12), **dict.fromkeys("sbmv", (12,)), "w": (12, 1)}
    onnx.save(model([*nodes, node("MatMul", "rw", "y")], [1, 2], weights), "m.onnx")
    (top,) = outputs([1, 1])
    found = outcome(f'given x in [-1, 1]^2; show network("m.onnx")(x)[1] <= {top + 0.001}')
    assert (found.verdict, "branching" in (step[0] for step in found.certificate["steps"])) == ("proved", True)


@pytest.mark.parametrize("location", ["../m.data", "notes.txt", "link.data", "/m.data"])
def test_weights_come_only_from_a_file_of_weights_in_the_networks_folder(folder, location):
    (home := folder / "paper").mkdir()
    for path in (folder / "m.data", home / "notes.txt"):
        path.write_bytes(bytes(4))
    (home / "link.data").symlink_to("notes.txt")
    stored = model([node("Add", "xw", "y")], [1], {"w": (1,)})
    onnx.external_data_helper.set_external_data(stored.graph.initializer[0], location)
    (home / "m.onnx").write_bytes(stored.SerializeToString())
    (home / "a.claims").write_text('claim c\nshow network("m.onnx")([1]) = [1]')
    (error,) = read_file(home / "a.claims").errors
    assert "not a file of weights in its folder" in error.message


def test_a_second_file_is_enclosed_and_a_change_in_it_is_noticed(folder):
    onnx.save(model([node("Add", "xw", "y")], [1], {"w": (1,)}), "m.onnx", **EXTERNAL)
    (folder / "a.claims").write_text('claim c\nshow network("m.onnx")([0])[1] > 0')
    job = Job((document := read_file(Path("a.claims"))).problems[0], seconds=60)
    *_, found = decide(job)
    assert (document.named_files, tasks.SEARCH.confirms(job, found)) == (("m.onnx", "m.onnx.data"), True)
    (folder / "m.onnx.data").write_bytes(bytes(4))
    assert not tasks.SEARCH.confirms(job, found)
    assert verify(found.certificate).verdict == "proved"


def test_an_unsupported_operator_is_found_on_reading(folder):
    onnx.save(model([node("LSTM", "x", "y")], [1], {}), "m.onnx")
    (folder / "a.claims").write_text('def f = network("m.onnx")\nclaim c\nshow f([0]) = 0\nclaim d\nshow true')
    document = read_file(folder / "a.claims")
    assert [(error.place.line, "LSTM is not supported" in error.message) for error in document.errors] == [(1, True)]
    assert [problem.claim.name for problem in document.problems] == ["d"]
