import copy
import json

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from structure_tools import truth, value

from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.verifying import verify
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax.reading import read_file
from lemmacheck.claims.theories import files
from lemmacheck.workers import tasks
from lemmacheck.workers.decision import decide
from lemmacheck.workers.jobs import Job

#: relu(x1 - x2) + relu(x2 - x1) + 0.1
NNET = "// A comment\n2,2,1,2,\n2,2,1,\n0,\n0,0,\n1,1,\n0,0,0,\n1,1,1,\n1,-1,\n-1,1e0,\n0,\n0,\n1,1,\n0.1,\n"
IMAGE = [1, 2, 4, 4]
node = helper.make_node


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def model(nodes, shape, weights):
    """A weight that is given as a tuple is random, with that shape."""
    rng = np.random.default_rng(0)
    arrays = {
        n: rng.uniform(0.1, 1, w).astype("f") if isinstance(w, tuple) else np.array(w) for n, w in weights.items()
    }
    ends = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, s)] for name, s in (("x", shape), ("y", None))]
    graph = helper.make_graph(nodes, "g", *ends, [numpy_helper.from_array(a, name) for name, a in arrays.items()])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)])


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
    ],
)
def test_operators_agree_with_the_reference_evaluator(nodes, shape, weights):
    onnx.save(stored := model(nodes, shape, weights), "m.onnx")
    x = np.random.default_rng(1).integers(-8, 9, shape).astype("f") / 4
    (expected,) = ReferenceEvaluator(stored).run(None, {"x": x})
    found = value(f'network("m.onnx")({x.ravel().tolist()})')
    assert list(map(float, found)) == pytest.approx(expected.ravel().tolist(), abs=1e-4)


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
        ([node("Div", "uv", "y")], {"u": [7], "v": [2]}, "division of integers"),
        ([node("Relu", "x", "z")], {}, "output .* missing"),
        ([node("Mul", "uv", "y")], {"u": (2000, 1), "v": (2000,)}, "more than 1000000"),
    ],
)
def test_what_is_not_understood_is_refused(nodes, weights, message):
    onnx.save(model(nodes, ["batch", 2], weights), "m.onnx")
    with pytest.raises(InputError, match=message):
        value('network("m.onnx")([1/2, 2])')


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
