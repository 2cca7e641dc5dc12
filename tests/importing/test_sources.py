import gzip
import io
import tarfile
import zipfile

import pytest

from lemmacheck import check
from lemmacheck.formats.latex import archives, expanding

LEMMA = r"\begin{lemma}Inside.\end{lemma}"
OUTSIDE = r"\begin{lemma}Outside.\end{lemma}"
PAPER = {
    "src/main.tex": r"\documentclass{article}\begin{document}\input{parts/a}\input{../../out}\end{document}",
    "src/parts/a.tex": LEMMA,
    "src/figure.tex": r"\documentclass[tikz]{standalone}",
    "../out.tex": OUTSIDE,
}


def pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
    else:
        with tarfile.open(path, "w:gz") as archive:
            for name, text in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
    return path.name


@pytest.fixture(params=["paper.zip", "paper.tar.gz"])
def archive(request, tmp_path):
    return tmp_path / request.param


def test_inputs_are_followed_and_keep_their_places(imported):
    files = {"parts/a.tex": "\\input b\n\n" + LEMMA, "b.tex": r"\begin{lemma}Café\end{lemma}"}
    result = imported(r"\def\home{parts}\include{\home/a}", files)
    assert result.quotes == ["Café", "Inside."]
    assert "# b.tex:1" in result.text
    assert "# parts/a.tex:3" in result.text


def test_a_missing_or_circular_input_is_a_warning(imported):
    result = imported("\\input{gone}\n\\input{main}" + LEMMA)
    assert result.quotes == ["Inside."]
    assert "main.tex:1: the input 'gone' is not in the paper's folder" in result.messages
    assert "main.tex:2: the input 'main' includes itself" in result.messages


def test_nothing_outside_the_folder_is_read(imported, tmp_path):
    (tmp_path / "out.tex").write_text(OUTSIDE)
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/link.tex").symlink_to(tmp_path / "out.tex")
    result = imported(rf"\input{{../out}}\input{{{tmp_path}/out}}\input{{link}}" + LEMMA)
    assert result.quotes == ["Inside."]
    assert result.messages.count("is outside the paper's folder") == 3


def test_inputs_that_multiply_are_stopped(imported, monkeypatch):
    monkeypatch.setattr(expanding, "MAX_INPUTS", 50)
    result = imported(r"\input{0}", {f"{level}.tex": rf"\input{{{level + 1}}}" * 2 for level in range(30)})
    assert (result.status, result.text) == (2, "")
    assert "too much text" in result.messages


def test_an_archive_is_read_but_not_extracted(run, archive):
    assert run(pack(archive, PAPER)).quotes == ["Inside."]
    assert list(archive.parent.iterdir()) == [archive]


def test_one_gzipped_file_is_a_paper(run, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress((r"\documentclass{article}" + LEMMA).encode()))
    assert run("a.gz").quotes == ["Inside."]


def test_the_main_file_may_need_choosing(run, archive):
    name = pack(archive, PAPER | {"reply.tex": r"\documentclass{letter}"})
    assert "choose with --main among: reply.tex, src/main.tex" in run(name).messages
    assert run(name, "--main", "src/main.tex").quotes == ["Inside."]


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_ARCHIVE_TEXT_BYTES", "MAX_MEMBERS"])
def test_an_archive_has_limits(run, archive, monkeypatch, limit):
    monkeypatch.setattr(archives, limit, 2)
    result = run(pack(archive, PAPER), "--main", "src/main.tex")
    assert result.status == 2
    assert "more than" in result.messages


def test_a_damaged_archive_is_an_error(run, archive):
    pack(archive, PAPER)
    archive.write_bytes(archive.read_bytes()[:90])
    result = run(archive.name)
    assert result.status == 2
    assert "cannot be read" in result.messages


def test_no_file_is_overwritten(imported, tmp_path):
    (tmp_path / "a.claims").write_text("mine")
    assert imported(LEMMA, {}, "-o", "a.claims").status == 2
    assert (tmp_path / "a.claims").read_text() == "mine"


def test_a_paper_with_no_theorem_writes_nothing(imported, tmp_path):
    result = imported(r"\input{gone}", {}, "-o", "a.claims")
    assert (result.status, (tmp_path / "a.claims").exists()) == (2, False)
    assert "'gone'" in result.messages


def test_a_guess_is_never_checked(imported):
    assert "Wrote 1 claim to a.claims" in imported(r"\begin{lemma}$1 < 0$\end{lemma}", {}, "-o", "a.claims").messages
    assert [result.verdict for result in check("a.claims", jobs=1, cache=False)] == ["open"]
