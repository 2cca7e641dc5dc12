"""Names of the claim language for what a paper's symbols and unread parts stand for."""

import re
import unicodedata

from lemmacheck.claims.syntax import builtins
from lemmacheck.claims.syntax.reading.lexer import KEYWORDS, OPENING_WORDS
from lemmacheck.formats.latex.maths.spelling import plain
from lemmacheck.formats.latex.maths.vocabulary import GREEK

_WORDS = {letter: name.removeprefix("var") for name, letter in GREEK.items()} | {
    **dict(zip("\u0302\u0303\u0304′*⁺⁻∇∂", "hat tilde bar prime star plus minus grad partial".split(), strict=True)),  # noqa: SIM905
    **dict(zip("+-‖:", ("plus", "minus", "norm", ""), strict=True)),
}
_RESERVED = frozenset({*KEYWORDS, *OPENING_WORDS, "real", "int", "nat", "size", "bool", "true", "false"})
_LONGEST = 24


class Names:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        #: What a name stands for, where it does not show.
        self.legend: dict[str, str] = {}

    def __getitem__(self, meaning: str) -> str:
        if meaning not in self._names:
            text = plain(meaning)
            words = re.findall("[A-Za-z0-9]+", "".join(f" {_WORDS[c]} " if c in _WORDS else c for c in text))
            stem = "_".join(words)
            if meaning.startswith(("size of", "rows of", "columns of")):
                stem = "n"
            elif not stem[:1].isalpha() or len(stem) > _LONGEST:
                stem = "u"
            elif stem.lower() in _RESERVED or (stem in builtins.NAMES and stem not in ("e", "gamma")):
                stem += "_"
            taken = set(self._names.values())
            name = next(name for n in range(1, len(taken) + 2) if (name := stem + str(n) * (n > 1)) not in taken)
            self._names[meaning] = name
            if name != "_".join(words) or re.search(r"[( □]", text):
                self.legend[name] = "".join(c for c in text if unicodedata.category(c)[0] != "C").replace('"', "”")
        return self._names[meaning]
