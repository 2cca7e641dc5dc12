"""Reads an SMT-LIB script as one claim: that its assertions cannot all hold.

A verdict on the file is a verdict on this translation, so this is trusted code.
"""

from collections.abc import Sequence
from pathlib import Path

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.smtlib.expressions import read_expressions
from lemmacheck.claims.smtlib.script import Script
from lemmacheck.claims.syntax import Document
from lemmacheck.claims.syntax.reading import read_text
from lemmacheck.claims.syntax.reading.loading import as_text, read_bytes, require_inside
from lemmacheck.claims.syntax.reading.source import require_text

__all__ = ["read_smt2"]


def read_smt2(path: Path, roots: Sequence[Path] = ()) -> Document:
    """Bad input is reported in the document's `errors`, never raised."""
    file, text = str(path), ""
    try:
        require_inside(path, [path.parent, *roots], Place(file))
        # Older benchmarks credit their authors in Latin-1. Such bytes are kept, or two symbols could become one.
        text = as_text(read_bytes(path), file, errors="surrogateescape")
        require_text(text, file)
        script = Script()
        script.run(read_expressions(text, file))
        if not script.draft.assertions and not script.checked:
            raise InputError(Place(file), "this script asserts and checks nothing", "add (assert …) and (check-sat)")
        document = read_text(script.draft.text(path.stem), file)
        if document.errors:
            raise InputError(Place(file), f"as a claim, {document.errors[0].message}", "split the problem")
    except InputError as error:
        return Document(file, errors=(error,), sources={file: text} if text else {})
    return document
