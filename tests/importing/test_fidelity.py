"""No text is dropped or altered in silence."""

import shutil
import tarfile
from pathlib import Path

import pytest

from lemmacheck.formats.latex import archives

PAPERS = Path(__file__).parent / "papers"


def lemmas(*labels):
    return "".join(rf"\begin{{lemma}}\label{{{label}}} Text.\end{{lemma}}" for label in labels)


def proof(text):
    return rf"\begin{{proof}}{text}\end{{proof}}"


@pytest.mark.parametrize("form", ["file", "folder", "gztar", "tar", "zip"])
@pytest.mark.parametrize(
    ("main", "names"),
    [
        ("inputfrom/main.tex", "ina inb inc ind last"),
        ("import/main.tex", "first inner last"),
        ("shadow/main.tex", "first inner last"),
        ("subfiles/main.tex", "first inner last"),
        ("star/main.tex", "inner last"),
        ("root/src/main.tex", "first last"),
        ("readme/paper.tex", "real"),
    ],
)
def test_the_files_that_tex_would_read_are_read(run, tmp_path, main, names, form):
    path = PAPERS / (main if form == "file" else main.split("/")[0])
    if form not in ("file", "folder"):
        path = Path(shutil.make_archive(str(tmp_path / "packed"), form, path)).rename(tmp_path / "2504.19901v2")
    result = run(str(path))
    assert (list(result.claims), result.messages) == (names.split(), "")


def test_the_older_readme_names_the_main_file(run, tmp_path):
    shutil.copytree(PAPERS / "readme", tmp_path / "a", ignore=shutil.ignore_patterns("*.json"))
    (tmp_path / "a/00README.XXX").write_text("template.tex toplevelfile\n")
    assert list(run("a").claims) == ["template"]


def test_a_large_member_matters_only_if_it_is_used(run, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(archives, "MAX_ARCHIVE_TEXT_BYTES", 1000)
    files = {"a.txt": "x" * 990, "data.tex": "x" * 2000, "used.tex": "x" * 2000}
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        for name, text in (files | {"main.tex": r"\documentclass{article}\input{used}" + lemmas("a")}).items():
            (tmp_path / name).write_text(text)
            archive.add(tmp_path / name, name)
    result = run("a.tar")
    assert list(result.claims) == ["a"]
    assert result.messages.count("warning") == result.messages.count("'used' holds more than") == 1


def test_the_declared_encoding_is_followed(run):
    (claim,) = run(str(PAPERS / "cp1252.tex")).claims.values()
    assert claim.title == "Cauchy–Schwarz, Hölder’s form"
    assert claim.quotes[0].startswith("For pages 3–5 and $i = 1, …, n$ the “bound”")


def test_a_stray_byte_costs_one_character_and_is_named(imported):
    result = imported(b"% caf\xe9\n" + r"\begin{lemma}Hölder 3".encode() + b"\x965" + rb"\end{lemma}")
    assert result.quotes == ["Hölder 3\ufffd5"]
    assert "main.tex:2: a byte is not in the paper's encoding" in result.messages


def test_utf_16_is_named(imported):
    result = imported(lemmas("a").encode("utf-16"))
    assert result.status == 2
    assert "UTF-16" in result.messages


@pytest.mark.parametrize(
    ("text", "used"),
    [
        (r"Lemmas \ref{a}--\ref{c}", "abc"),
        (r"Lemma~\ref{b} through Lemma~\ref{d}", "bcd"),
        (r"\Crefrange{a}{c}", "abc"),
        ("Lemmas 2–4", "bcd"),
        ("Lemmas 1, 3 and 4", "acd"),
        (r"Lemmas \ref{a} and \ref{c}", "ac"),
        (r"Lemmas 1--3 of \cite{x}, and \ref{d}", "d"),
        (r"\uses{b, d}", "bd"),
        (r"Unlike Lemma~\ref{a}, we use \ref{b}. This is needed in the proof of Lemma \ref{c}.", "b"),
    ],
)
def test_lists_and_ranges_of_references(imported, text, used):
    assert imported(lemmas(*"abcde") + proof(text)).uses == {"e": list(used)}


def test_a_mention_reverses_no_edge(run):
    result = run(str(PAPERS / "reversed_edge.tex"))
    assert result.uses == {"main": ["all"]}
    assert "seems only to mention" in result.messages


def test_a_cycle_loses_its_weakest_reference(imported):
    text = lemmas("a") + proof(r"By Lemma \ref{b}.") + lemmas("b") + proof(r"The notation is that of \ref{a}.")
    assert imported(text).uses == {"a": ["b"]}


def test_boxed_theorems_have_titles_and_labels(run):
    result = run(str(PAPERS / "boxes.tex"))
    assert [claim.title for claim in result.claims.values()] == ["Squares", "Means", "Reciprocals"]
    assert result.uses == {"thm_means": ["clm_squares"], "cor_reciprocals": ["thm_means"]}


def test_a_blueprint_gives_its_graph(imported):
    text = lemmas("a", "b") + r"\begin{lemma}\label{c}\lean{C}\leanok\uses{a} Text.\end{lemma}" + lemmas("d")
    result = imported(r"\newcommand{\uses}[1]{}" + text + proof(r"\proves{c}\uses{b}"))
    assert (result.uses, result.quotes[2]) == ({"c": ["a", "b"]}, "Text.")


def test_a_shared_bound_holds_for_each_name(run):
    text = run(str(PAPERS / "hypotheses.tex")).text
    assert "assume a > 0" in text
    assert "assume b > 0" in text
