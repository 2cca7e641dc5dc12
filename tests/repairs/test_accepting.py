"""`lemmacheck accept`, and the repairs of `have` steps."""

import codecs
import json

import pytest
from click.testing import CliRunner

from lemmacheck.claims.syntax.reading import decode, read_text
from lemmacheck.cli.grammar import main
from lemmacheck.formats import appending

PAPER = """# Mañana: check the rest.
step peak  # from page 3
\tat "Eq. (7)"
\tgiven x in real
\tshow x * (1 - x) <= 1/5

lemma slip
\tgiven x in [0, 1]
\thave x * (1 - x) <= 1/6
\tshow x * (1 - x) < 1

claim peak_repaired
\tshow 0 < 1  # The name is taken, and no line break follows."""
CLAIM = "claim δ\n  show 0 < 1"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (codecs.BOM_UTF32_BE, "utf-32-be"),
    ],
)
def test_the_addition_is_written_as_the_file_is(mark, encoding, line_end):
    content = mark + PAPER.replace("\n", line_end).encode(encoding)
    more = appending.addition(content, CLAIM)
    assert more == "\n\nclaim δ\n\tshow 0 < 1\n".replace("\n", line_end).encode(encoding)
    assert read_text(decode(content + more, "")).problems[-1].claim.name == "δ"


@pytest.mark.parametrize(("end", "lead"), [("", "\n\n"), ("\n", "\n"), ("\n\n", ""), ("\n\n  ", "\n")])
def test_one_empty_line_stands_before_it(end, lead):
    assert appending.addition(f"claim a\n  show 1 < 0{end}".encode(), CLAIM).decode() == f"{lead}{CLAIM}\n"


def test_a_file_that_was_saved_meanwhile_is_left_alone(tmp_path):
    (path := tmp_path / "a.claims").write_bytes(b"new")
    with pytest.raises(appending.Changed):
        appending.append(path, b"old", b"more")
    assert path.read_bytes() == b"new"


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "-j1", "--timeout", "30"])


def test_accepting(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    content = PAPER.replace("\n", "\r\n").encode("utf-16")
    (target := tmp_path / "real.claims").write_bytes(content)
    (path := tmp_path / "link.claims").symlink_to(target)

    result = run("accept", path, "peak", "--with", "no such change")
    assert (result.exit_code, target.read_bytes()) == (2, content)
    assert "1/5 becomes 1/4" in result.output
    assert run("accept", path, "peak").exit_code == 0
    assert run("accept", path, "slip:9").exit_code == 0
    accepted = target.read_bytes()
    assert path.is_symlink()
    assert accepted.startswith(content)
    assert run("accept", path, "peak").exit_code != 0
    assert target.read_bytes() == accepted

    records = {record["name"]: record for record in json.loads(run("check", path, "--json").stdout)["claims"]}
    assert [records[name]["repaired_by"] for name in ("peak", "slip")] == [["peak_repaired_2"], ["slip_step_repaired"]]
    assert records["peak_repaired_2"]["verdict"] == records["slip_step_repaired"]["verdict"] == "proved"
    assert records["peak_repaired_2"]["at"] == "Eq. (7)"
    assert accepted.decode("utf-16").count("<= 1/4\r\n") == 2


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("claim peak\nshow 1 < 0", "peek", "did you mean peak?"),
        ("claim a\nshow 0 < 1", "a", "nothing to repair"),
        ('claim a\nshow 1 < 0\nclaim b\nnote "unfinished', "a", "Mend its errors first"),
    ],
)
def test_refusals(tmp_path, text, name, message):
    (path := tmp_path / "a.claims").write_text(text)
    result = run("accept", path, name, "--no-cache")
    assert (result.exit_code, path.read_text()) == (2, text)
    assert message in result.output
