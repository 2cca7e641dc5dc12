"""Writes a claim's term in LaTeX, as a careful author might, with a random choice among the usual spellings."""

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Binary, Binder, Call, Name, Number, Unary

PREAMBLE = r"""\documentclass{article}
\newcommand{\R}{\mathbb{R}}
\newcommand{\ratio}[2]{\frac{#1}{#2}}
\newcommand{\pow}[2][2]{\left(#2\right)^{#1}}
\def\inner#1#2{\langle #1, #2 \rangle}
\DeclarePairedDelimiter{\abs}{\lvert}{\rvert}
\DeclareMathOperator{\Tr}{Tr}
"""
#: How tightly a text holds together. What is OPEN takes in all factors that follow, as a sum or `a/b` may.
SUM, OPEN, PRODUCT, POWER, ATOM = range(5)

_BRACKETS = ["(@1)"] * 4 + [r"\left(@1\right)"] * 3 + [r"\big(@1\big)", r"\Bigl(@1\Bigr)", r"\left[@1\right]", "{(@1)}"]
_FRACTIONS = [r"\frac{@1}{@2}"] * 3 + [r"\dfrac{@1}{@2}", r"\tfrac {@1} {@2}", r"{{@1} \over {@2}}", r"\ratio{@1}{@2}"]
_CALLS = {
    "abs": ["|@1|", r"\left|@1\right|", r"\lvert @1\rvert", r"\abs*{@1}", r"\big|@1\big|"],
    "sqrt": [r"\sqrt{@1}"],
    "floor": [r"\lfloor @1\rfloor", r"\left\lfloor @1\right\rfloor"],
    "ceil": [r"\lceil @1\rceil"],
    "max": [r"\max\{@1, @2\}", r"\max(@1, @2)", r"\max\left\{@1,\, @2\right\}", r"(\left(@1\right) \vee (@2))"],
    "min": [r"\min\{@1, @2\}", r"\min\left(@1, @2\right)", r"(\left(@1\right) \wedge (@2))"],
    "binomial": [r"\binom{@1}{@2}", r"{@1 \choose @2}"],
    "norm": [r"\|@1\|", r"\|@1\|_2", r"\left\lVert @1\right\rVert_{2}", r"\Vert @1\Vert"],
    "frobenius": [r"\|@1\|_F", r"\left\|@1\right\|_{\mathrm{F}}"],
    "opnorm": [r"\|@1\|_{\mathrm{op}}"],
    "dot": [r"\langle @1, @2\rangle", r"\inner{@1}{@2}", r"\left\langle @1,@2\right\rangle"],
    "trace": [r"\operatorname{tr}(@1)", r"\Tr(@1)", r"\mathrm{tr}\left(@1\right)"],
}
_WORDS = ("exp", "log", "sin", "cos", "tanh", "det")
#: In `\max(a, b)^2`, what is squared is open to doubt.
_POWERLESS = ("max", "min", "trace")
RELATIONS = {"=": ["="], "<": ["<"], ">": [">"], "<=": [r"\le", r"\leq", r"\leqslant"], ">=": [r"\ge", r"\geq"]}


def _filled(form, *parts):
    pieces = form.split("@")
    return pieces[0] + "".join(f"{parts[int(piece[0]) - 1]}{piece[1:]}" for piece in pieces[1:])


class Typesetter:
    """`letters` has the LaTeX of each name."""

    def __init__(self, random, letters):
        self.random, self.pick, self.letters = random, random.choice, letters

    def __call__(self, node, level=SUM):
        text, own = self._spelled(node)
        return text if own >= level else _filled(self.pick(_BRACKETS), text)

    def _script(self, node):
        text = self(node)
        return text if len(text) == 1 and self.random.random() < 0.7 else f"{{{text}}}"

    def _spelled(self, node):
        match node:
            case Number():
                return node.text, ATOM
            case Name(name):
                text = self.letters.get(name, rf"\{name} " if name == "pi" else name)
                return text, ATOM
            case Unary("-", operand):
                return f"-{self(operand, OPEN)}", SUM
            case Binary("+" | "-" as sign, left, right):
                return f"{self(left)} {sign} {self(right, OPEN)}", SUM
            case Binary("*" | "@", left, right):
                return self._product(left, right, node.operator == "*")
            case Binary("/", left, right):
                if self.random.random() < 0.25:
                    return f"{self(left, PRODUCT)} / {self(right, POWER)}", OPEN
                return _filled(self.pick(_FRACTIONS), self(left), self(right)), POWER
            case Binary("^", Call(Name("sin" | "cos" as name), (x,)), Number(2)) if self.random.random() < 0.6:
                return rf"\{name}^2{self(x, ATOM + 1)}", POWER
            case Binary("^", base, exponent):
                if self.random.random() < 0.1:
                    return rf"\pow[{{{self(exponent)}}}]{{{self(base)}}}", POWER
                return f"{self(base, ATOM)}^{self._script(exponent)}", POWER
            case syntax.Index(Name(name), (index,)):
                return f"{self.letters[name]}_{self._script(index)}", ATOM
            case Binder(kind, body, (syntax.Binding(name, syntax.Range(low, high)),)):
                limits = [
                    f"_{{{name}={self(low)}}}^{self._script(high)}",
                    f"^{{{self(high)}}}_{{{name} = {self(low)}}}",
                ]
                limits += [rf"_{{{self(low)} \le {name} \le {self(high)}}}", rf"\limits{limits[0]}"]
                return rf"\{kind}{self.pick(limits)} {self(body, OPEN)}", OPEN
            case Binder("integral", body, (syntax.Binding(name, syntax.Interval(low, high)),)):
                d = self.pick([r"\,d", r"\,\mathrm{d}", " d"])
                return rf"\int_{self._script(low)}^{self._script(high)} {self(body, PRODUCT)}{d}{name}", OPEN
            case Call(Name(name), arguments):
                return self._call(name, *arguments)
        raise ValueError(f"{node} has no spelling")

    def _product(self, left, right, is_of_numbers):
        first, (second, level) = self(left, PRODUCT), self._spelled(right)
        if level == SUM or (level == OPEN and not isinstance(right, Binder)):
            second, level = _filled(self.pick(_BRACKETS), second), ATOM
        # Side by side, two numbers would merge, and `2 \frac{1}{2}` is a mixed number.
        needs_sign = second.lstrip("{")[0].isdigit() or (first[-1].isdigit() and isinstance(right, Binary))
        signs = [r" \cdot ", r" \cdot ", r" \times "] * is_of_numbers + [" ", " ", " ", r"\,"] * (not needs_sign)
        return first + self.pick(signs or [r" \cdot "]) + second, min(level, PRODUCT)

    def _call(self, name, x, *others):
        choice = self.random.random()
        if name == "exp" and choice < 0.5:
            return self.pick(["e^", "e^", r"\mathrm{e}^"]) + self._script(x), POWER
        if name == "sqrt" and choice < 0.3:
            return self(x, ATOM) + self.pick(["^{1/2}", r"^{\frac12}", r"^{\frac{1}{2}}"]), POWER
        if name == "transpose":
            return self(x, ATOM) + self.pick([r"^\top ", r"^{\top}", "^T", r"^{\mathsf{T}}"]), POWER
        if name == "factorial":
            return f"{self(x, ATOM)}!", POWER
        if name == "dot" and choice < 0.4:
            return rf"{self(x, ATOM)}^\top {self(others[0], POWER)}", OPEN
        if name in _WORDS:
            word = self.pick([r"\log", r"\ln"]) if name == "log" else rf"\{name}"
            if isinstance(x, Name) and choice < 0.5:
                return f"{word} {self(x)}", OPEN
            return word + self(x, ATOM + 1), POWER
        return _filled(self.pick(_CALLS[name]), *map(self, (x, *others))), POWER if name in _POWERLESS else ATOM

    def display(self, chain):
        sides = list(map(self, chain.operands))
        signs = [self.pick(RELATIONS[relation]) for relation in chain.relations]
        signs = [self.pick([sign] * 6 + [rf"\overset{{(a)}}{{{sign}}}", rf"\stackrel{{(i)}}{sign} "]) for sign in signs]
        links, stop = list(zip(signs, sides[1:], strict=True)), self.pick(["", ".", r"\,."])
        name = self.pick(["", "$$", "equation", "align", "align", "align*", "eqnarray", "multline", "split"])
        if name in ("", "$$", "equation"):
            body = " ".join([sides[0], *(f"{sign} {side}" for sign, side in links)]) + stop
        else:
            row = {"eqnarray": "&@1& @2", "multline": "@1 @2"}.get(name, "&@1 @2")
            ends = [r" \\", r" \nonumber \\", r" \\[2pt]", r" \label{eq:a} \\ % = 0", r" \quad \text{(by algebra)} \\"]
            rows = [
                _filled(row, *link) + (self.pick(ends) if k + 1 < len(links) else stop) for k, link in enumerate(links)
            ]
            body = sides[0] + self.pick([" ", " ", " \\\\\n"]) + "\n".join(rows)
        frames = {"": r"\[ @1 \]", "$$": "$$ @1 $$", "split": r"\[\begin{split} @1 \end{split}\]"}
        return _filled(frames.get(name, rf"\begin{{{name}}} @1 \end{{{name}}}"), body)
