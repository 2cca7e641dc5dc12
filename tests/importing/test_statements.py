import random

import pytest


def lemma(label, proof=None):
    return rf"\begin{{lemma}}\label{{{label}}} Text.\end{{lemma}}" + (
        rf"\begin{{proof}}{proof}\end{{proof}}" if proof else ""
    )


def test_a_claim_has_its_number_label_place_and_quote(imported):
    result = imported(
        "\\title{A \\\\ note\\thanks{Money.}}\n% \\begin{lemma}Hidden.\\end{lemma}\n"
        "\\begin{lemma}[Small {[0, 1]}]\\label{lem:small}\n  At most 5\\% % really\n  is lost.\n\\end{lemma}"
    )
    claim = result.claims["lem_small"]
    assert (claim.kind, claim.title, claim.at) == ("lemma", "Small {[0, 1]}", "Lemma 1")
    assert result.quotes == [r"At most 5\% is lost."]
    assert r"# main.tex:3, \label{lem:small}" in result.text
    assert 'paper "A note"' in result.text


def test_numbers_follow_the_declarations(imported):
    result = imported(r"""
        \newtheorem{satz}{Theorem}[section] \newtheorem{aux}[satz]{Lemma} \newtheorem*{big}{Main Theorem}
        \newtheorem{dfn}[satz]{Definition} \declaretheorem[name=Corollary, sibling=satz]{folge}
        \spnewtheorem{obs}{Observation}{\bfseries}{\itshape}
        \begin{document} \begin{big}a\end{big}
        \section{One} \begin{satz}b\end{satz} \begin{dfn}A widget.\end{dfn} \begin{aux}c\end{aux}
        \section*{Aside} \begin{folge}d\end{folge}
        \section{Two} \begin{restatable}[Again]{satz}{again}e\end{restatable} \setcounter{obs}{6} \begin{obs}f\end{obs}
        \appendix \section{More} \again* \begin{aux}g\end{aux} \begin{proposition}h\end{proposition}
        \end{document} \begin{satz}i\end{satz}""")
    assert [claim.at for claim in result.claims.values()] == [
        *("Main Theorem", "Theorem 1.1", "Lemma 1.3", "Corollary 1.4"),
        *("Theorem 2.1", "Observation 7", "Lemma A.1", "Proposition 1"),
    ]
    assert "# Definition 1.2: main.tex:6\n#   A widget." in result.text


def test_a_class_in_the_folder_may_declare_environments(imported):
    style = r"\newtheorem{law}{Law}\def\R{\mathbb{R}}\def\section{\@startsection}\input{missing.clo}"
    result = imported(r"\documentclass{house}\begin{document}\begin{law}$\R$\end{law}", {"house.cls": style})
    assert (list(result.claims), result.quotes, result.messages) == (["law_1"], [r"$\mathbb{R}$"], "")


def test_what_tex_would_skip_is_skipped(imported):
    text = rf"\iffalse \ifx ab\fi {lemma('a')} \else {lemma('b')} \fi \begin{{comment}}{lemma('c')}\end{{comment}}"
    assert list(imported(text + r"\verb|\begin{lemma}|").claims) == ["b"]


@pytest.mark.parametrize(
    ("definitions", "use", "quote"),
    [
        (r"\newcommand{\pair}[2][0]{(#1,#2)}", r"\pair{a}\pair[1]b", "(0,a)(1,b)"),
        (r"\def\twice#1{#1#1}\def\alias{\twice}", r"\alias{ab}", "abab"),
        (r"\newcommand\below[1]{\le#1}", r"\below{x}", r"\le x"),
        (r"\def\a{1}\let\b\a\def\a{2}\providecommand\a{3}", r"\a\b", "21"),
        (r"\DeclareMathOperator*{\tr}{tr}", r"\tr", r"\operatorname{tr}"),
        (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}", r"\abs*{x}", r"\left\lvert x \right\rvert"),
        (r"\def\odd#1.{#1}\def\test{\ifmmode a\fi}", r"\odd x.\test", r"\odd x.\test"),
    ],
)
def test_simple_macros_are_expanded(imported, definitions, use, quote):
    assert imported(rf"{definitions}\begin{{lemma}}{use}\end{{lemma}}").quotes == [quote]


def test_macros_may_hide_an_environment(imported):
    text = r"""\def\bl{\begin{lemma}}\def\el{\end{lemma}}\newenvironment{key}{\begin{theorem}}{\end{theorem}}
        \bl a\el \begin{key}b\end{key}"""
    assert imported(text).quotes == ["a", "b"]


@pytest.mark.parametrize("loop", [r"\def\a{\a}", r"\def\a{x\b}\def\b{\a\a}", r"\def\a{\b x}\def\b#1{\b{#1#1}}"])
def test_a_macro_loop_is_cut_off(imported, loop):
    result = imported(loop + r"\begin{lemma}Before \a, after.\end{lemma}")
    assert result.quotes == [r"Before \a, after."]
    assert r"main.tex:1: the macro \a expands without end" in result.messages


def test_uses_come_from_proofs_only(imported):
    text = lemma("a") + r"\begin{lemma}\label{b} Unlike \ref{a}, \begin{equation}\label{eq}\end{equation}\end{lemma}"
    text += lemma("c", r"By \cref{a,c,nothing} and \eqref{eq}.") + r"See \ref{b}."
    text += lemma("d", r"By Lemma~3, \cite[Lemma 1]{x} and Lemma 2 of \cite{y}.")
    assert imported(text).uses == {"c": ["a", "b"], "d": ["c"]}


@pytest.mark.parametrize(
    "appendix",
    [
        r"\begin{proof}[Proof of Theorem~\ref{main}] By \ref{a}.\end{proof}",
        r"\section{Proof of \cref{main}} By \ref{a}. \section{Other} \ref{b}",
        r"\section{Proof for Theorem 1} \subsection{First} \begin{proof} By \ref{a}.\end{proof}",
        r"\section{Proofs} \again* \begin{proof} By \ref{a}.\end{proof}",
        r"\paragraph{Proof of Theorem 1.} By \ref{a}.",
    ],
)
def test_a_deferred_proof_finds_its_claim(imported, appendix):
    text = r"\begin{restatable}{theorem}{again}\label{main}x\end{restatable}" + lemma("a") + lemma("b")
    assert imported(text + appendix).uses == {"main": ["a"]}


def test_a_lemma_inside_a_proof_has_its_own_proof(imported):
    assert imported(lemma("a") + lemma("b", lemma("c", r"\ref{a}"))).uses == {"b": ["c"], "c": ["a"]}


def test_a_cycle_loses_its_forward_reference(imported):
    result = imported(lemma("a", r"\ref{c}") + lemma("b", r"\ref{a}") + lemma("c", r"\ref{b}"))
    assert result.uses == {"b": ["a"], "c": ["b"]}
    assert "that Lemma 1 uses Lemma 3 is left out" in result.messages


def test_any_label_gives_a_name_of_its_own(imported):
    labels = ["a:b", "a-b", "forall", "1st", "引理", "show", "é"]
    names = ["a_b", "a_b_2", "forall_2", "claim_1st", "lemma_5", "show_2", "e"]
    assert list(imported("".join(map(lemma, labels))).claims) == names


def test_text_cannot_leave_its_string_or_comment(imported):
    text = 'H\\"older "x" “y” #1\nshow false\u2028show false\x1b'
    result = imported(
        rf"\begin{{lemma}}[{text}]\label{{{text}}}{text}\end{{lemma}}\begin{{remark}}{text}\end{{remark}}"
    )
    assert result.quotes == ["Hölder ”x” “y” #1 show false show false"]
    assert not any(claim.clauses for claim in result.claims.values())


def test_a_statement_with_no_end_is_a_warning(imported):
    result = imported(r"\begin{lemma} a \section{Next} b")
    assert result.quotes == ["a"]
    assert "Lemma 1 has no \\end" in result.messages


def test_broken_latex_still_gives_readable_claims(imported):
    pieces = r"""\begin{lemma} \end{lemma} \begin{proof} \end{proof} \begin \end { } [ ] $ $ \[ \] \def \a \b #1 "
        \label{a} \ref{a} \label \newtheorem \section \newcommand \let x ^ _ = \frac \sum \| | ( ) 1 \\ \ \input
        \begin{restatable} \declaretheorem \numberwithin \newenvironment \in \text \title \appendix""".split()  # noqa: SIM905
    chance = random.Random(0)
    for _ in range(150):
        assert imported(lemma("first") + " ".join(chance.choices(pieces, k=60))).claims
