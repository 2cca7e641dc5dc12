"""The facts that ship with the kernel."""

import pytest

from lemmacheck.checkers.kernel import library
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import read_file
from lemmacheck.cli.prove_facts import is_certified
from lemmacheck.run.library import usable_facts

FILES = sorted(library.FOLDER.glob("*.claims"))
LEMMAS = [name for name in library.problems() if not library.is_axiom(name)]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_the_file_reads_whole_as_fact_by_fact_and_its_axioms_are_cited(path):
    document = read_file(path, facts=usable_facts)
    assert not document.errors
    alone = {
        name: library.problems()[name].text for name, source in library.sources().items() if source.file == path.name
    }
    assert {problem.claim.name: problem.text for problem in document.problems} == alone
    for claim in (problem.claim for problem in document.problems):
        assert any(stage.role == "show" for stage in library.statement(claim.name).stages), claim.name
        assert claim.at or not library.is_axiom(claim.name), claim.name


@pytest.mark.parametrize("name", LEMMAS)
def test_the_lemma_is_certified(name):
    with room_to_recurse():
        assert is_certified(name), "run `make facts`"


def test_no_certificate_is_orphaned():
    assert {path.stem for path in (library.FOLDER / "certificates").iterdir()} <= set(LEMMAS)
