import re

import pytest

from linklet.base.errors import InvalidInput
from linklet.links.codes.qr import qr_image, qr_text
from tests.support.scanner import picture, scan, scan_text

URL = "https://sho.rt/menu"


@pytest.mark.parametrize("kind", ["svg", "png"])
@pytest.mark.parametrize(
    ("short_url", "text"),
    [
        (URL, URL),
        ("https://example.com/s/지도", "https://example.com/s/%EC%A7%80%EB%8F%84"),
        ("https://example.com/%C3%A9/é", "https://example.com/%C3%A9/%C3%A9"),
        ("https://sho.rt/" + "🎉" * 128, "https://sho.rt/" + "%F0%9F%8E%89" * 128),
    ],
    ids=["plain", "korean", "escaped path", "longest"],
)
def test_an_image_scans_as_the_short_url_with_its_mark(short_url, text, kind):
    assert scan(qr_image(short_url, kind)) == text + "?qr"


@pytest.mark.parametrize("kind", ["svg", "png"])
@pytest.mark.parametrize("size", [100, 333, 1000])
def test_an_image_fits_its_size_and_is_opaque_with_a_white_margin(kind, size):
    image = picture(qr_image(URL, kind, size))
    assert size - 37 < image.width == image.height <= size
    assert image.getchannel("A").getextrema() == (255, 255)
    assert image.getpixel((0, 0)) == (255, 255, 255, 255)


def test_a_png_grows_past_a_size_at_which_it_would_not_scan():
    assert scan(qr_image(URL + "x" * 100, "png", 64)) == URL + "x" * 100 + "?qr"


def test_the_drawing_for_a_terminal_scans_and_sets_its_own_colours():
    lines = qr_text(URL, coloured=True).splitlines()
    black_on_white = re.compile(r"\x1b\[38;5;16;48;5;231m(.+)\x1b\[0m")
    assert scan_text([black_on_white.fullmatch(line)[1] for line in lines]) == URL + "?qr"


def test_a_url_that_no_qr_code_can_hold_is_refused():
    with pytest.raises(InvalidInput, match="too long for a QR code"):
        qr_image(URL + "x" * 3000, "svg")
