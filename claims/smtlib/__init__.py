"""Reads an SMT-LIB script as one claim: that its assertions cannot all hold.

A verdict on the file is a verdict on this translation, so this is trusted code.
"""

from pathlib import Path

from lemmacheck.claims.errors import InputError, Place
from lemmacheck.claims.smtlib.expressions import read_expressions
from lemmacheck.claims.smtlib.script import Script
from lemmacheck.claims.syntax import Document
from lemmacheck.claims.syntax.reading import read_text
from lemmacheck.claims.syntax.reading.source import MAX_FILE_BYTES

__all__ = ["read_smt2"]


def read_smt2(path: Path) -> Document:
    """Bad input is reported in the document's `errors`, never raised."""
    file, text = str(path), ""
    try:
        text = _script_text(path)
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


def _script_text(path: Path) -> str:
    """A claims file's decoding would not do: there, more characters end a line, and so a comment."""
    place = Place(str(path))
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as problem:
        raise InputError(place, f"cannot read this file: {problem.strerror}", "check the path") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(place, f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB", "split the problem")
    if b"\0" in data:
        raise InputError(place, "this is not UTF-8 text: it holds a zero byte", "save the file as UTF-8")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:  # Older benchmarks credit their authors in Latin-1.
        return data.decode("latin-1")
