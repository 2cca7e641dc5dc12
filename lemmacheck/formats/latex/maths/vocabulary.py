"""What LaTeX's commands mean in a formula, with one spelling for each meaning."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: plain for plain, spellings in table.items() for spelling in spellings.split()}


GREEK = dict(
    zip(
        """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho
        varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi
        Omega ell hbar""".split(),  # noqa: SIM905
        "αβγδϵεζηθϑικλμνξπϖρϱσςτυϕφχψωΓΔΘΛΞΠΣΥΦΨΩℓħ",
        strict=True,
    )
)

SIGNS = _spellings(
    {
        "≤": r"\le \leq \leqslant \leqq ⩽",
        "≥": r"\ge \geq \geqslant \geqq ⩾",
        "≠": r"\ne \neq",
        "<": r"\lt",
        ">": r"\gt",
        "≔": r"\coloneqq \coloneq \triangleq \defeq \doteq \eqdef \equiv :=",
        "≕": r"\eqqcolon \eqcolon =:",
        "≈": r"\approx \simeq \approxeq \cong",
        "≲": r"\lesssim \ll \lessapprox",
        "≳": r"\gtrsim \gg \gtrapprox",
        "≍": r"\asymp \propto",
        "⪯": r"\preceq \prec \preccurlyeq",
        "⪰": r"\succeq \succ \succcurlyeq",
        "∈": r"\in",
        "∉": r"\notin \ni",
        "⊂": r"\subset \subseteq \subsetneq \supset \supseteq",
        "∼": r"\sim",
        "→": r"\to \rightarrow \longrightarrow \mapsto \longmapsto \xrightarrow \downarrow \uparrow",
        "←": r"\gets \leftarrow",
        "⇒": r"\Rightarrow \implies \Longrightarrow \iff \Leftrightarrow \Longleftrightarrow \Leftarrow \therefore",
        "∀": r"\forall",
        "∃": r"\exists",
        "-": "− –",
        "·": r"\cdot \cdotp ⋅",
        "×": r"\times",
        "*": r"\ast \star",
        "/": r"\div \slash",
        "±": r"\pm \mp",
        "∘": r"\circ",
        "⊙": r"\odot",
        "⊗": r"\otimes",
        "⊕": r"\oplus",
        "∨": r"\vee \lor",
        "∧": r"\wedge \land",
        "∪": r"\cup \bigcup",
        "∩": r"\cap \bigcap",
        "∖": r"\setminus \backslash",
        "…": r"\dots \ldots \cdots \vdots \ddots \dotsb \dotsc \dotsm \hdots ...",
        "∞": r"\infty",
        "⊤": r"\top \intercal",
        "⊥": r"\perp \bot",
        "†": r"\dagger \dag",
        "'": r"\prime ′",
        ":": r"\colon",
        "∣": r"\mid",
        "∇": r"\nabla",
        "∂": r"\partial",
        "∑": r"\sum",
        "∏": r"\prod",
        "∫": r"\int",
        "(": r"\lparen",
        ")": r"\rparen",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "{": r"\{ \lbrace",
        "}": r"\} \rbrace",
        "⟨": r"\langle",
        "⟩": r"\rangle",
        "⌊": r"\lfloor",
        "⌋": r"\rfloor",
        "⌈": r"\lceil",
        "⌉": r"\rceil",
        "|": r"\vert \lvert \rvert",
        "‖": r"\| \Vert \lVert \rVert \parallel",
        "\n": r"\\ \cr \newline",
        " ": r"\quad \qquad",
    }
)

COMPARISONS = frozenset("=<>≤≥")
#: The order of matrices, and what it is for numbers.
LOEWNER = {"⪯": "≤", "⪰": "≥"}
DEFINING = frozenset("≔≕")
#: Relations that make a link, of which only the comparisons are read.
LINKING = COMPARISONS | frozenset("≈≲≳≍⪯⪰")
RELATIONS = LINKING | DEFINING | frozenset("≠∈∉⊂∼→←:")
OPERATORS = frozenset("+-·×*/±∘⊙⊗⊕∨∧∪∩∖")

#: A mark becomes part of a letter's name. An empty one changes nothing.
FONTS = _spellings(
    {
        "bf": "mathbf bm boldsymbol pmb bf mathbold symbf textbf vec",
        "cal": "mathcal cal",
        "scr": "mathscr",
        "frak": "mathfrak",
        "bb": "mathbb mathds mathbbm Bbb",
        "": "mathrm mathsf mathit mathtt rm sf it mathnormal operatorname",
    }
)
ACCENTS = _spellings(
    {
        "hat": "hat widehat",
        "tilde": "tilde widetilde",
        "bar": "bar overline widebar",
        **{name: name for name in ("check", "dot", "ddot", "breve", "underline", "mathring")},
    }
)
TEXT = _words("text textrm textup textnormal textit textsf textsc texttt mbox hbox emph intertext shortintertext")
FRACTIONS = _words("frac dfrac tfrac cfrac nicefrac sfrac")
BINOMIALS = _words("binom dbinom tbinom")

#: Layout, with the number of arguments that go with it. Whatever follows those is kept.
LAYOUT = {
    **dict.fromkeys(
        _words(
            """displaystyle textstyle scriptstyle limits nolimits nonumber notag qedhere qed allowbreak displaybreak
            enskip enspace thinspace medspace thickspace negthinspace hfill mathstrut strut small footnotesize
            scriptsize normalsize mathop mathrel mathbin mathord mathopen mathclose boxed lefteqn smash mathclap
            mathllap mathrlap substack protect relax hline nobreak MoveEqLeft shoveleft shoveright delimsize cancel
            noindent centering numberthis"""
        ),
        0,
    ),
    **dict.fromkeys(
        _words("label tag hspace vspace phantom hphantom vphantom color textcolor overset stackrel footnote mspace"), 1
    ),
}
#: What packages such as physics define, and authors leave to a file that they do not send.
USUAL_FENCES = {"norm": "‖‖", "abs": "||", "floor": "⌊⌋", "ceil": "⌈⌉"}
USUAL_SETS = _words("R N Z E RR NN ZZ EE")

#: By the claim language's names for them.
FUNCTIONS = _spellings(
    {
        **{name: name for name in _words("exp sin cos tan sinh cosh tanh erf erfc det sigmoid softplus")},
        "log": "log ln",
        "asin": "arcsin",
        "acos": "arccos",
        "atan": "arctan",
        "sign": "sign sgn",
        "relu": "relu",
        "trace": "tr trace",
        "re": "re",
        "im": "im",
    }
)
#: Each law of numbers, with its number of parameters.
LAWS = {
    **dict.fromkeys(_words("N N.cal"), ("normal", 2)),
    **dict.fromkeys(_words("U U.cal Unif Uniform"), ("uniform", 2)),
    **dict.fromkeys(_words("Ber Bern Bernoulli"), ("bernoulli", 1)),
}
#: The functions from a matrix to a number that its spectrum gives.
SPECTRAL = _words("lambda_max lambda_min sigma_max sigma_min spectral_radius")
OF_MATRICES = SPECTRAL | {"trace", "det"}
EXTREMES = {"max": "max", "min": "min", "sup": "max", "inf": "min"}
#: Operators whose meaning is not read, and which take in all that follows.
UNREAD_OPERATORS = _words("lim limsup liminf arg argmin argmax esssup plim mod bmod pmod")
#: Commands that print their own name.
NAMED = (
    frozenset(FUNCTIONS)
    | frozenset(EXTREMES)
    | UNREAD_OPERATORS
    | _words("Pr Tr Re Im dim ker deg cot sec csc gcd lg diag rank")
)
#: Words that join formulas, where another word would name a quantity.
CONNECTIVES = _words("and or if for where with when then so since otherwise else thus hence by as all iff on in")
