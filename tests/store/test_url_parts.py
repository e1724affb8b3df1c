import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linklet.store.url_parts import join_url, part_key, split_url
from tests.support.programs import shared_file


@pytest.mark.parametrize(
    ("url", "parts", "layout"),
    [
        ("https://example.com/", ["https://example.com", "/"], ""),
        ("https://me@example.com:81/a?x=1", ["https://me@example.com:81", "/a", "?x=1"], ""),
        ("https://example.com/?b=2&a=1#top", ["https://example.com", "/", "?a=1&b=2"], "1,0#top"),
        ("https://example.com/?a-b=1&a=2", ["https://example.com", "/", "?a=2&a-b=1"], "1,0"),
        ("https://example.com/app#/view?id=7", ["https://example.com", "/app"], "#/view?id=7"),
        ("https://example.com/?#", ["https://example.com", "/", "?"], "#"),
        ("mailto:team@example.com?subject=Hi", ["mailto:", "team@example.com", "?subject=Hi"], ""),
    ],
)
def test_a_url_is_cut_into_origin_path_and_sorted_query(url, parts, layout):
    assert split_url(url) == (parts, layout)
    assert join_url(parts, layout) == url


@given(st.text("ab1,:/?#&=%\né", max_size=40))
def test_any_text_after_a_scheme_comes_back_exactly(rest):
    for url in (f"x:{rest}", f"https://example.com/?{rest}"):
        assert join_url(*split_url(url)) == url


@given(st.permutations(["a=1", "a=2", "a=1", "a", "a=", "", "=", "b=x=y", "B=1", "c", "d", "e"]))
def test_the_same_parameters_in_any_order_are_one_part(parameters):
    url = "https://example.com/?" + "&".join(parameters)
    parts, layout = split_url(url)
    assert parts[2] == "?&=&B=1&a&a=&a=1&a=1&a=2&b=x=y&c&d&e"
    assert join_url(parts, layout) == url


def test_real_and_odd_urls_come_back_exactly():
    real = shared_file("urls.txt").read_text(encoding="utf-8").removesuffix("\n").split("\n")
    cases = json.loads(shared_file("urltestdata.json").read_bytes())
    odd = [case["href"] for case in cases if isinstance(case, dict) and "href" in case]
    assert len(real) > 10_000
    assert len(odd) > 500
    assert [url for url in real + odd if join_url(*split_url(url)) != url] == []


def test_keys_differ_and_fit_a_signed_64_bit_integer():
    keys = {part_key(f"/{n}") for n in range(1000)}
    assert len(keys) == 1000
    assert -(2**63) <= min(keys) < 0 < max(keys) < 2**63
