import pytest

from linklet.base.errors import InvalidInput
from linklet.base.times import parse_duration


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("90", 90),
        ("90s", 90),
        ("15m", 900),
        (" 12 H ", 43_200),
        ("30d", 2_592_000),
        ("2w", 1_209_600),
    ],
)
def test_a_duration_is_a_number_and_a_unit(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    "text", ["", "d", "-5s", "1.5h", "1h30m", "1y", "٣s", pytest.param("9" * 5000, id="huge")]
)
def test_anything_else_is_refused_with_examples(text):
    with pytest.raises(InvalidInput, match="not a duration such as 90s"):
        parse_duration(text)
