from itertools import islice, product
from string import ascii_letters, digits

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linklet import InvalidInput, decode, encode
from linklet.base.code_schemes import generated_numbers, hash_code

SCHEMES = ["base57", "base62", "base62-letters", "shortest"]


@pytest.mark.parametrize(
    ("scheme", "number", "code"),
    [
        ("base57", 57, "32"),
        ("base57", 58, "33"),
        ("base57", 57**2 - 1, "__"),
        ("base62", 1, "000001"),
        ("base62", 138, "00002e"),
        ("base62", 62**6 - 1, "ZZZZZZ"),
        ("base62", 62**6, "1000000"),
        ("base62-letters", 1, "aaaaab"),
        ("base62-letters", 138, "aaaaco"),
        ("base62-letters", 19158, "aaae9a"),
        ("shortest", 1, "a"),
        ("shortest", 2, "b"),
        ("shortest", 62, "9"),
        ("shortest", 63, "aa"),
    ],
)
def test_a_number_has_its_code_and_back(scheme, number, code):
    assert (encode(number, scheme), decode(code, scheme)) == (code, number)


def test_the_default_is_base62_padded_to_six():
    assert (encode(138), encode(138, length=3), decode("2e")) == ("00002e", "02e", 138)


@given(st.sampled_from(SCHEMES), st.integers(1, 2**70), st.integers(1, 128))
def test_decode_undoes_encode(scheme, number, length):
    assert decode(encode(number, scheme, length), scheme) == number


@pytest.mark.parametrize(("scheme", "last"), list(zip(SCHEMES, "_Z99", strict=True)))
def test_the_longest_code_has_the_last_number(scheme, last):
    number = decode(last * 128, scheme)
    assert encode(number, scheme) == last * 128
    with pytest.raises(InvalidInput, match=r"^number: "):
        encode(number + 1, scheme)


def test_shortest_goes_through_every_key_by_length_and_then_in_order():
    keys = (
        "".join(key) for size in (1, 2, 3) for key in product(ascii_letters + digits, repeat=size)
    )
    assert [encode(number, "shortest") for number in range(1, 5001)] == list(islice(keys, 5000))


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ((-1,), "number"),
        ((0, "shortest"), "number"),
        ((1.0,), "number"),
        (("1",), "number"),
        ((True,), "number"),
        ((1, "hash"), "scheme"),
        ((1, "base62", 0), "length"),
        ((1, "base62", 129), "length"),
        ((1, "base62", "6"), "length"),
    ],
)
def test_encode_names_a_wrong_argument(arguments, name):
    with pytest.raises(InvalidInput, match=rf"^{name}: ") as refusal:
        encode(*arguments)
    assert refusal.value.field == name


@pytest.mark.parametrize("code", ["", "2O", "2 ", "é", "2" * 129, 32, None])
def test_decode_refuses_what_is_no_code_of_the_scheme(code):
    with pytest.raises(InvalidInput, match="is not a base57 code"):
        decode(code, "base57")


@pytest.mark.parametrize(
    ("scheme", "first", "last"),
    [
        ("base57", "32", "__"),
        ("base62", "01", "ZZ"),
        ("base62-letters", "ab", "99"),
        ("shortest", "a", "99"),
    ],
)
def test_a_site_hands_out_every_number_that_fits_its_length(scheme, first, last):
    numbers = generated_numbers(scheme, 2)
    assert (encode(numbers[0], scheme, 2), encode(numbers[-1], scheme, 2)) == (first, last)
    assert generated_numbers(scheme, 40)[-1] < 2**63


def test_a_hash_code_is_fixed_by_the_url_and_the_probe():
    assert hash_code("https://example.com/", 0, 6) == "quzTIb"
    codes = {
        hash_code(f"https://example.com/{n}", probe, 6) for n in range(50) for probe in range(9)
    }
    assert len(codes) == 450
    assert {len(code) for code in codes} == {6}
