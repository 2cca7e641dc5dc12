"""Each format in the program that reads it. A test is skipped where that program is missing."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from handmade import EVERY_COMMAND, evaluation, findings, refuted
from markdown_it import MarkdownIt

from lemmacheck.reports.appendix import render
from lemmacheck.reports.outcome import Outcome

AWKWARD = (
    r"<script>alert(1)</script> \input{x} \(y\) 100% #let $\x$ *a* _b_ `c` [d](e) a|b &amp; ~^ {} -- ] @r // δ² é 中文"
)
#: What is left of it as a title or a quote, where LaTeX is read.
TYPESET = "<script>alert(1)</script> […] "
EVERY_FORM = f"""
paper “{AWKWARD} "q" ‮\x07”
source "{AWKWARD}"
def 函数(x_, long_name_2) = if x_ > 0 then 1e-3 else if x_ = 0 then 2.5e4 else -long_name_2

step awkward_名 "{AWKWARD}"
  at "{AWKWARD}"
  quote "{AWKWARD}"
  note "- {AWKWARD}"
  given x in [0, inf)
  given f in [-1, 1] -> real
  show x^2 >= x + f(0)

theorem main "1. {AWKWARD}"
  uses awkward_名, forms

lemma forms
  given n, k in size
  given α', W_K, v in real^n
  given A in real^(n, n)
  given p in simplex(n)
  given g in (real -> real) -> {{-1, 1}}
  given f in real -> real
  given t in {{u in real: u > 0}}
  let B = [[1, 2 / 3], [sqrt(t), |t|]]
  assume f is lipschitz(2) on (0, 1] and f is lp(2) or not (A is psd iff f is differentiable(k))
  obtain j in 1..n: v[j] = max(v)
  have forall i in 1..n: exists y in nat: v[i] <= y implies true
  show 函数(t, 1) + binomial(n, k) * factorial(n) / floor(t + 1) != ceil(t) - mod(n, 2) * indicator(t in 2..inf)
  show sum(A[i, l] / 2 for i in 1..n for l in 1..i if i != l) <= count(v[i] > 0 for i in 1..n) + ‖v[1..k]‖
  show integral(deriv(x => x^2, y) for y in real if y > 0) = sup(gamma(y) for y in (0, 1)) + prod(i for i in 1..n)
  show opnorm(hadamard(A, eye(n)), 1) + frobenius(inv(transpose(A))) < dot([W_K[i] for i in 1..n], α')
  show f(t) = Theta(1 / t) as t -> 0+
  show regex("(a_|b)*$\\{{%#", "ab") is star_free

lemma deep
  given x in real
  show {"exp(" * 150}x{")" * 150} > {"sqrt(1 / (" * 18}x{"))" * 18}
  show x > {"sqrt(1 / (" * 18}x{"))" * 18}
"""


@pytest.fixture(scope="module")
def awkward():
    sides = evaluation("show", "x^2 >= x + f(0)", False, [("x^2", "1/4"), ("x + f(0)", "\\bad $")])
    open_claim = Outcome(reason=AWKWARD, learned={"topic": AWKWARD}, witness_failure=AWKWARD)
    outcomes = {"awkward_名": refuted(sides, x="1/2", f="u => u^3"), "forms": open_claim}
    found = findings(EVERY_FORM + EVERY_COMMAND, "`$(odd) <b>%.claims", **outcomes)
    assert not list(found.errors)
    return replace(found, documents=found.documents * 2)


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


def text_of(pdf):
    text = subprocess.run([program("pdftotext"), pdf, "-"], capture_output=True, check=True, timeout=60).stdout
    return "".join(text.decode().split())


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text, self.outside_code, self._in_code = set(), [], "", "", False
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
        self._in_code = tag == "code"

    def handle_endtag(self, tag):
        self._in_code = False

    def handle_data(self, data):
        self.text += data
        self.outside_code += "" if self._in_code else data


def test_markdown_keeps_text_as_text_and_hands_formulas_on_unchanged(awkward):
    source = render(awkward, ".md", full=True).decode()
    page = Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source))
    assert not page.tags & {"script", "a", "img", "b", "s"}
    assert page.text.count(AWKWARD) >= 8
    assert page.text.count(TYPESET) >= 8
    assert page.text.count("<script>alert(1)</script>") == source.count("alert(1)")
    assert "\u202e" not in source
    formula = re.compile(r"\$\$?([^$\n]+)\$\$?")
    written = formula.findall(re.sub(r"(?m)^    .*|`` .*? ``|`[^`]*`", "", source))
    assert len(written) > 40
    assert formula.findall(page.outside_code) == written
    assert "\\" not in formula.sub("", page.outside_code)


def test_html_keeps_text_as_text_and_stands_alone(awkward):
    source = render(awkward, ".html", full=True).decode()
    page = Page(source)
    assert {"math", "svg"} <= page.tags
    assert not page.tags & {"script", "img", "link", "iframe", "b"}
    assert page.text.count(AWKWARD) >= 8
    assert page.text.count(TYPESET) >= 8
    assert page.text.count("<script>alert(1)</script>") == source.count("alert(1)")
    assert "url(" not in source
    ids = [value for name, value in page.attributes if name == "id"]
    assert len(ids) == len(set(ids))
    assert {value for name, value in page.attributes if name in ("href", "src")} <= {f"#{id}" for id in ids}


def test_the_page_fits_a_phone_and_follows_dark_mode(awkward, tmp_path):
    page = html.escape(render(awkward, ".html", full=True).decode())
    frames = (f'<iframe width="360" style="color-scheme: {s}" srcdoc="{page}"></iframe>' for s in ("light", "dark"))
    measure = """onload = () => document.body.textContent = JSON.stringify([...Array(2).keys()].map(k => {
        const page = frames[k].document, style = frames[k].getComputedStyle(page.body);
        const light = colour => +colour.match(/\\d+/)[0] > 128;
        return [page.documentElement.scrollWidth <= 360, light(style.backgroundColor), light(style.color),
                page.querySelector("mfrac").getBoundingClientRect().height > 20];
    }))"""
    harness = tmp_path / "harness.html"
    harness.write_text(f'<meta charset="utf-8"><body>{"".join(frames)}<script>{measure}</script>', encoding="utf-8")
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    command = [program("chromium", "chromium-browser", "google-chrome"), "--headless", "--no-first-run", "--dump-dom"]
    command += [*(f"--disable-{what}" for what in quiet), "--host-resolver-rules=MAP * ~NOTFOUND"]
    command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command += [f"--user-data-dir={tmp_path / 'profile'}", harness.as_uri()]
    shown = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    assert json.loads(Page(shown).text) == [[True, True, False, True], [True, False, True, True]]


@pytest.mark.parametrize(
    "preamble",
    [None, r"\documentclass[twocolumn]{article}", r"\documentclass{article}\usepackage{amsmath,amssymb,hyperref}"],
    ids=["alone", "bare paper", "paper with packages"],
)
def test_latex_compiles_and_keeps_text_as_text(awkward, tmp_path, preamble):
    (tmp_path / "appendix.tex").write_bytes(render(awkward, ".tex", full=True))
    body = r"\begin{document}Before.\input{appendix}\input{appendix}After.\end{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}{body}")
    command = [program("pdflatex"), "-halt-on-error", "-no-shell-escape", "-jobname=out"]
    command.append("paper.tex" if preamble else "appendix.tex")
    run = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    assert run.returncode == 0, run.stdout[-1500:].decode(errors="replace")
    text = text_of(tmp_path / "out.pdf")
    assert r"<script>alert(1)</script>\input{x}\(y\)100%#let$\x$*a*" in text
    assert "[U+4E2D][U+6587]" in text
    assert "(solid)" in text
    assert ("After." in text) == bool(preamble)


def test_pdf_keeps_text_as_text(awkward, tmp_path):
    pdf = tmp_path / "appendix.pdf"
    pdf.write_bytes(render(awkward, ".pdf", full=True))
    assert pdf.read_bytes().startswith(b"%PDF")
    assert "".join(AWKWARD.split()).removesuffix("中文") in text_of(pdf)


def test_importing_the_appendix_is_light():
    code = "import sys, lemmacheck.reports.appendix; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, text=True).stdout.split()
    assert not {"numpy", "typst", "flint", "lemmacheck.reports.appendix.composing"} & set(modules)
