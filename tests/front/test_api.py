"""The public API, with the real search: its page, a plain script, a notebook, and the pytest plugin."""

import doctest
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

import lemmacheck
from lemmacheck.api.results import Results

PAGE = Path(__file__).parents[2] / "docs/reference/python.md"


def test_the_examples_of_the_page():
    failed, attempted = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 10) == (0, True)
    assert "close" in Path("appendix.md").read_text(encoding="utf-8")


def test_the_page_names_the_whole_api():
    classes = [getattr(lemmacheck, name) for name in lemmacheck.__all__ if name[0].isupper()]
    members = {name for kind in classes for name in (*vars(kind), *vars(kind).get("__annotations__", ()))}
    words = set(re.findall(r"\w+", PAGE.read_text(encoding="utf-8")))
    assert {name for name in (*lemmacheck.__all__, *members) if not name.startswith("_")} <= words


def test_a_script_without_a_guard_runs_once():
    Path("script.py").write_text(
        'import lemmacheck\nprint("start")\nprint(lemmacheck.report("lemma a\\n show 1 < 2", "out/a.tex"))'
    )
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("start\n[<a: proved>]\n", "")
    assert Path("out/a.tex").exists()


def test_results_are_plain_data(scripted):
    results = pickle.loads(pickle.dumps(Results(scripted("lemma a\n have 3 = 0\n show 1 = 1\nlemma b\n show 1 = 2"))))
    assert (len(results), "a" in results, results["b"] is results[-1]) == (2, True, True)
    assert [bool(results), *map(bool, results)] == [False, False, True]
    assert [(step.name, step.verdict, step.witness) for step in results[0].steps] == [("a:2", "refuted", {"x": "1/2"})]
    with pytest.raises(KeyError, match="no claims are named 'c'"):
        results["c"]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: lemmacheck.check("missing.claims"), lemmacheck.BadInput, "there is no such file"),
        (lambda: lemmacheck.check("x^2 >= 0"), lemmacheck.BadInput, "write a whole claim"),
        (lambda: lemmacheck.check(""), lemmacheck.BadInput, "there is no claim"),
        (lambda: lemmacheck.check([]), lemmacheck.BadInput, "there is no claim"),
        (lambda: lemmacheck.check(7), TypeError, "not int"),
        (lambda: lemmacheck.check("a.claims", timeout=0), ValueError, "more than 0"),
        (lambda: lemmacheck.report("a.claims", "a.doc"), ValueError, "must end in .md"),
        (lambda: lemmacheck.verify([]), ValueError, "no certificate"),
    ],
)
def test_bad_input_raises(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_notebook_shows_mathematics_and_keeps_text_as_text(monkeypatch, tmp_path):
    from jupyter_client.manager import start_new_kernel

    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    text = 'lemma a "<script>$x$ \\(y\\)"\n given delta in (0, 1)\n show delta^2 >= delta'
    manager, client = start_new_kernel()
    messages = []
    try:
        client.execute_interactive(f"import lemmacheck; lemmacheck.check({text!r})", output_hook=messages.append)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    (shown,) = (message["content"]["data"] for message in messages if message["msg_type"] == "execute_result")
    assert shown["text/plain"].startswith("[<a: refuted at delta = ")
    assert "<msup><mi>δ</mi><mn>2</mn></msup>" in shown["text/html"]
    assert "&lt;script&gt;<span>$</span>x<span>$</span> <span>\\</span>(y" in shown["text/html"]


def run_pytest(*arguments):
    script = "import pytest, sys; pytest.main(sys.argv[1:]); print([m for m in sys.modules if 'lemmacheck.' in m])"
    call = [sys.executable, "-c", script, "-p", "no:hypothesispytest", "-v", *arguments]
    return subprocess.run(call, capture_output=True, encoding="utf-8").stdout


def test_the_pytest_plugin_is_off_until_it_is_enabled():
    Path("a.claims").write_text(
        "lemma true_one\n show 1 < 2\nlemma false_one\n given x in real\n show x^2 > 0\n"
        "lemma known\n show 1 < 0\n expect refuted\ntheorem prose\ntheorem broken\n uses false_one\n"
        "lemma mistyped\n show [1, 2] = [1, 2, 3]\nlemma unread\n show 1 +"
    )
    off = run_pytest()
    assert "collected 0 items" in off
    assert off.endswith("['lemmacheck.api', 'lemmacheck.api.pytest_plugin']\n")
    on = run_pytest("--lemmacheck")
    assert dict(re.findall(r"^a\.claims::(\S+) ([A-Z]+)", on, re.MULTILINE)) == {
        **dict.fromkeys(["true_one", "known"], "PASSED"),
        **dict.fromkeys(["false_one", "broken", "mistyped", "(reading)"], "FAILED"),
        "prose": "SKIPPED",
    }
    assert re.search(r"witness +x = 0", on)
    assert "not established, with gaps: false_one" in on
