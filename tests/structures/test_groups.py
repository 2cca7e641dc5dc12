import cmath
from collections import Counter

import numpy as np
import pytest
from structure_tools import listed, truth, value
from sympy.combinatorics import Permutation, PermutationGroup, named_groups
from sympy.combinatorics.group_constructs import DirectProduct

from lemmacheck.checkers.kernel.evaluation import enclose
from lemmacheck.claims.theories.groups import catalogue

#: The number of groups of each order from 1 to 15.
COUNTS = [1, 1, 1, 2, 1, 2, 1, 5, 2, 2, 1, 5, 1, 2, 1]
LISTED = [name for order in range(1, 16) for name in catalogue(order)]


def table(name):
    return np.array(value(name), int) - 1


def regular(name):
    return PermutationGroup([Permutation(row.tolist()) for row in table(name)])


def signature(group):
    return sorted(Counter(g.order() for g in group.elements).items()), group.is_abelian


def floats(expression):
    return value(expression, convert=lambda term: float(enclose(term).low))


def test_the_catalogue_has_each_group_once():
    assert [len(catalogue(order)) for order in range(1, 16)] == COUNTS
    assert len({str(signature(regular(name))) for name in LISTED}) == sum(COUNTS)


def test_each_listed_table_is_a_group_and_is_what_its_name_says():
    for order in range(1, 16):
        for name, group in catalogue(order).items():
            rows = table(name)
            assert (rows[rows] == rows[:, rows]).all()
            assert (rows[0] == rows[:, 0]).all() and (np.sort(rows) == rows[0]).all()
            assert listed(group) == (rows + 1).tolist()


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("cyclic(6)", named_groups.CyclicGroup(6)),
        ("dihedral(9)", named_groups.DihedralGroup(9)),
        ("symmetric_group(4)", named_groups.SymmetricGroup(4)),
        ("alternating_group(4)", named_groups.AlternatingGroup(4)),
        (
            "direct_product(dihedral(3), cyclic(4))",
            DirectProduct(named_groups.DihedralGroup(3), named_groups.CyclicGroup(4)),
        ),
    ],
)
def test_constructors_agree_with_sympy(name, theirs):
    assert signature(regular(name)) == signature(theirs)
    assert len(value(f"irrep_dims({name})")) == len(theirs.conjugacy_classes())


@pytest.mark.parametrize("name", ["cyclic(7)", "cyclic(15)", "cyclic(18)"])
def test_cyclic_spectra_are_the_discrete_fourier_transform(name):
    x = np.random.default_rng(0).integers(-5, 6, len(table(name)))
    assert floats(f"fourier_opnorm({name}, {x.tolist()})") == pytest.approx(abs(np.fft.fft(x)))


def test_dihedral_spectra_come_in_the_documented_order():
    x = np.random.default_rng(1).integers(-5, 6, 12)
    signs = [(np.eye(1) * a, np.eye(1) * b) for a in (1, -1) for b in (1, -1)]
    turns = [(np.diag([z, 1 / z]), np.eye(2)[::-1]) for k in (1, 2) for z in [cmath.exp(2j * cmath.pi * k / 6)]]
    power = np.linalg.matrix_power
    blocks = [sum(x[g] * (power(r, g % 6) @ power(s, g // 6)).conj().T for g in range(12)) for r, s in signs + turns]
    assert floats(f"fourier_opnorm(dihedral(6), {x.tolist()})") == pytest.approx([np.linalg.norm(b, 2) for b in blocks])
    expected = [len(b) * np.linalg.norm(b) ** 2 / 12 for b in blocks]
    assert floats(f"fourier_power(dihedral(6), {x.tolist()})") == pytest.approx(expected)


@pytest.mark.parametrize("name", ["quaternion", "alternating_group(4)", "dicyclic(3)", "dihedral(7)"])
def test_operator_norms_are_singular_values_of_the_regular_representation(name):
    x = np.random.default_rng(2).integers(-5, 6, len(rows := table(name)))
    singular = np.linalg.svd(x[rows], compute_uv=False)
    norms = floats(f"fourier_opnorm({name}, {x.tolist()})")
    assert max(norms) == pytest.approx(singular[0])
    assert all(abs(singular - norm).min() < 1e-9 for norm in norms)
    assert sum(floats(f"fourier_power({name}, {x.tolist()})")) == pytest.approx(x @ x)


LOOP = "[[1,2,3,4,5], [2,1,4,5,3], [3,5,1,2,4], [4,3,5,1,2], [5,4,2,3,1]]"


@pytest.mark.parametrize(
    ("proposition", "expected"),
    [
        ("compose(cyclic(3), 4, 1) = 1", "undefined"),
        ("inverse(cyclic(3), 0) = 1", "undefined"),
        ("inverse(cyclic(3), 3/2) = 1", "undefined"),
        ("order(cyclic(0)) = 0", "undefined"),
        ("order([[2, 1], [1, 2]]) = 2", "undefined"),
        ("order([[1, 2], [2, 3/2]]) = 2", "undefined"),
        (f"{LOOP} is abelian", "undefined"),
        (f"{LOOP} in groups(5)", False),
        ("irrep_dims([[1, 2], [2, 1]]) = [1, 1]", True),
        ("direct_product(cyclic(3), cyclic(2)) in groups(6)", True),
        ("compose(dihedral(4), 2, 5) = 6 and compose(dihedral(4), 5, 2) = 8", True),
        ("compose(quaternion, 5, 5) = 3 and inverse(quaternion, 2) = 4", True),
        ("compose(symmetric_group(3), 2, 3) = 5", True),
        ("count(G is abelian for G in groups(8)) = 3", True),
        ("irrep_dims(symmetric_group(4)) = [1, 1, 2, 3, 3]", True),
        ("fourier_opnorm(cyclic(5), [2, 1, -2, -2, 1])[2] = (5 + 3 * sqrt(5)) / 2", True),
        ("fourier_opnorm(cyclic(5), [2, 1, -2, -2, 1])[3] = (5 - 3 * sqrt(5)) / 2", False),
        ("fourier_opnorm(cyclic(7), [1, 1, 0, 1, 0, 0, 0])[2] = sqrt(2)", True),
        ("forall G in groups(16): order(G) = 16 and G is abelian", None),
    ],
)
def test_meaning(proposition, expected):
    assert truth(proposition) == expected
