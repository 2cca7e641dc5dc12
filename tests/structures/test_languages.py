import re
from itertools import product

import pytest
from structure_tools import truth, value

from lemmacheck.claims.errors import InputError

PATTERNS = ["", "(ab)*", "(aa)*", "a|b+", "(a|)b?a*", "b*ab*", "(a|b)*a", "a(a|b)*", "((a|b)(a|b))*", "(a|b)*ab"]


def words(longest):
    return ["".join(word) for length in range(longest + 1) for word in product("ab", repeat=length)]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_words_agree_with_pythons_patterns(pattern):
    for word in [*words(4)[1:], "ab" * 10, "a" * 21]:
        letters = [" ab".index(letter) for letter in word]
        assert truth(f'accepts(regex("{pattern}", "ab"), {letters})') == bool(re.fullmatch(pattern, word))


@pytest.mark.parametrize("pattern", PATTERNS)
def test_the_monoid_agrees_with_its_definition_by_contexts(pattern):
    contexts = list(product(words(3), repeat=2))

    def kind(word):
        return tuple(bool(re.fullmatch(pattern, left + word + right)) for left, right in contexts)

    elements = list({kind(word): word for word in reversed(words(4))}.values())
    language = f'regex("{pattern}", "ab")'
    assert value(f"monoid_size({language})") == len(elements)
    assert truth(f"{language} is star_free") == all(kind(u * 6) == kind(u * 7) for u in elements)
    assert truth(f"{language} is commutative") == (kind("ab") == kind("ba"))
    absorbs = (kind((u + v) * 6 + u) == kind((u + v) * 6) for u in elements for v in elements)
    assert truth(f"{language} is r_trivial") == all(absorbs)


@pytest.mark.parametrize("word", ["[0]", "[3]", "[1, 3/2]"])
def test_a_letter_outside_the_alphabet_has_no_value(word):
    assert truth(f'accepts(regex("a*", "ab"), {word})') == "undefined"


@pytest.mark.parametrize(
    ("pattern", "alphabet", "message"),
    [
        ("(a", "ab", "character 3 of the pattern should close"),
        ("a)", "ab", "character 2 of the pattern closes no"),
        ("a|*", "ab", "character 3 of the pattern repeats nothing"),
        ("ac", "ab", "character 2 of the pattern is not in the alphabet"),
        ("(" * 200, "ab", "nested too deeply"),
        ("a", "aa", "an alphabet"),
        ("a", "a*", "an alphabet"),
        ("", "", "an alphabet"),
    ],
)
def test_bad_patterns(pattern, alphabet, message):
    with pytest.raises(InputError, match=message):
        value(f'monoid_size(regex("{pattern}", "{alphabet}"))')
