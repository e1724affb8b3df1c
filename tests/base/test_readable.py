import pytest
from hypothesis import given
from hypothesis import strategies as st

from linklet.base.readable import ALPHABET, corrections, generate, is_mistyped, is_valid


def with_check_character(body):
    [code] = [body + check for check in ALPHABET if is_valid(body + check)]
    return code


codes = st.text(ALPHABET, min_size=1, max_size=10).map(with_check_character)


def wrong_characters(code, characters):
    return {code[:i] + c + code[i + 1 :] for i in range(len(code)) for c in characters} - {code}


def swaps(code):
    return {code[:i] + code[i + 1] + code[i] + code[i + 2 :] for i in range(len(code) - 1)} - {code}


def test_the_alphabet_has_57_characters_and_no_look_alikes():
    assert len(ALPHABET) == len(set(ALPHABET) - set("0oO1iIl")) == 57


def test_the_check_character_is_fixed_because_codes_are_printed():
    # The values are 1 to 6: 1*64 + 2*32 + 3*16 + 4*8 + 5*4 + 6*2 = 240, and 240 + 45 = 5 * 57.
    assert with_check_character("345678") == "345678" + ALPHABET[45] == "345678q"


@given(codes)
def test_every_single_wrong_character_is_detected(code):
    for typo in wrong_characters(code, ALPHABET + "0oO1iIl"):
        assert not is_valid(typo)
        assert is_mistyped(typo, len(code) - 1)


@given(codes)
def test_every_swap_of_neighbours_is_detected(code):
    for typo in swaps(code):
        assert not is_valid(typo)
        assert is_mistyped(typo, len(code) - 1)


@given(codes, st.data())
def test_the_corrections_of_a_slip_are_valid_and_include_the_code(code, data):
    slips = wrong_characters(code, "2Zz0l") | swaps(code)
    found = corrections(data.draw(st.sampled_from(sorted(slips))))
    assert code in found
    assert all(map(is_valid, found))


@pytest.mark.parametrize("length", [1, 6, 10])
def test_a_generated_code_is_valid_and_has_no_punctuation_at_its_ends(length):
    for code in (generate(length) for _ in range(500)):
        assert len(code) == length + 1
        assert is_valid(code)
        assert code == code.strip("-_")


def test_generated_codes_use_the_whole_alphabet():
    assert {generate(6)[3] for _ in range(3000)} == set(ALPHABET)


@pytest.mark.parametrize("code", ["345678q", "345678", "345678qq", "345.78q"])
def test_a_valid_code_or_one_of_another_shape_is_not_called_mistyped(code):
    assert not is_mistyped(code, 6)
