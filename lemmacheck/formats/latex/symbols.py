"""LaTeX maths as tokens: one spelling for each symbol, and nothing that is only layout."""

import re

RELATIONS = frozenset({"=", "<", ">", "<=", ">=", "!="})
GREEK = frozenset(
    re.findall(
        r"\S+",
        r"""\alpha \beta \gamma \delta \epsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi \pi \rho \sigma \tau
        \phi \chi \psi \omega \ell \Gamma \Delta \Lambda \Xi \Pi \Sigma \Phi \Psi""",
    )
)

_SPELLINGS = {
    "<=": r"\le \leq \leqslant ≤",
    ">=": r"\ge \geq \geqslant ≥",
    "!=": r"\ne \neq ≠",
    "<": r"\lt",
    ">": r"\gt",
    "*": r"\cdot \times \ast",
    "|": r"\vert \lvert \rvert",
    r"\|": r"\Vert \lVert \rVert",
    r"\frac": r"\dfrac \tfrac \nicefrac \cfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\epsilon": r"\varepsilon",
    r"\phi": r"\varphi",
    r"\theta": r"\vartheta",
    r"\top": r"\intercal",
    r"\log": r"\ln",
    r"\tilde": r"\widetilde",
    r"\hat": r"\widehat",
    r"\bar": r"\overline",
    r"\operatorname": r"\mathrm \mathsf \mathit",
    r"\text": r"\mbox \textrm \textup \textnormal \intertext",
}
_PLAIN = {spelling: plain for plain, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_LAYOUT = re.compile(
    r"""\\(?:left|right)\s*\.
      | \\(?:left|right|[bB]igg?[lrm]?|q?quad|(?:no)?limits|(?:display|text)style|nonumber|notag|qedhere
            |mathbf|bm|boldsymbol|mathcal)(?![A-Za-z])
      | \\(?:overset|stackrel|tag\*?|hspace|phantom)\s*\{(?:[^{}]|\{[^{}]*\})*\}
      | \\(?:begin|end)\{(?:aligned|split|gathered|multlined)\}
      | (?P<row>\\\\)(?:\[[0-9.]+[a-z]{2}\])?
      | \\[\s,;:!] | [&~]""",
    re.VERBOSE,
)
_BRACED_RELATION = re.compile(r"\{\s*(\\[lg]eq?|[=<>])?\s*\}")
_ADJACENT_BARS = re.compile(r"(?<![|\\])(\|[^|]+\|)(?=\|[^|]+\|(?!\|))")  # |a||b| holds no norm.
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\|\||:=|\S")


def tokens(latex: str) -> list[str]:
    """Each digit is a token, as in TeX. A line break stays only where it parts two formulas."""
    latex = _LAYOUT.sub(lambda found: found["row"] or " ", latex)
    latex = _BRACED_RELATION.sub(lambda found: f" {found[1] or ''} ", latex)
    latex = _ADJACENT_BARS.sub(r"\1 ", latex)
    found = [r"\|" if token == "||" else _PLAIN.get(token, token) for token in _TOKEN.findall(latex)]
    joining = RELATIONS | {"+", "-", "*"}
    return [
        token
        for before, token, after in zip(["", *found], found, [*found[1:], ""], strict=False)
        if token != r"\\" or not (before in joining or after in joining)
    ]
