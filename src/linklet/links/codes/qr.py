"""Draw a short URL as a QR code."""

import io
from typing import TYPE_CHECKING, Literal
from urllib.parse import quote

from linklet.base.errors import InvalidInput

if TYPE_CHECKING:
    from segno import QRCode

ImageFormat = Literal["svg", "png"]

MIN_SIZE, DEFAULT_SIZE, MAX_SIZE = 64, 512, 4096
# Scanners misread a bitmap with one pixel to a module.
_MIN_SCALE = 2
_BLACK_ON_WHITE, _RESET = "\x1b[38;5;16;48;5;231m", "\x1b[0m"
_HALF_BLOCKS = " ▄▀█"


def qr_image(short_url: str, kind: ImageFormat, size: int = DEFAULT_SIZE) -> bytes:
    """A QR code in black on opaque white, so that it scans on a dark page too.

    Each module (square) has whole pixels, so the image is the largest that fits in `size`.
    """
    symbol = _symbol(short_url)
    scale = max(_MIN_SCALE, size // int(symbol.symbol_size()[0]))
    image = io.BytesIO()
    symbol.save(image, kind=kind, scale=scale, dark="#000", light="#fff")
    return image.getvalue()


def qr_text(short_url: str, *, coloured: bool) -> str:
    """A QR code as terminal text. Without colours it needs dark text on a light background."""
    rows = [list(row) for row in _symbol(short_url).matrix_iter()]
    rows.append([0] * len(rows))
    lines = (
        "".join(_HALF_BLOCKS[2 * top + bottom] for top, bottom in zip(upper, lower, strict=True))
        for upper, lower in zip(rows[::2], rows[1::2], strict=True)
    )
    # A terminal's own colours may be either way round, and many scanners read only one.
    return "\n".join(_BLACK_ON_WHITE + line + _RESET if coloured else line for line in lines)


def _symbol(short_url: str) -> "QRCode":
    import segno

    # Scanners guess the encoding of anything but ASCII. `?qr` marks the visit as a scan.
    text = "".join(one if one.isascii() else quote(one) for one in short_url) + "?qr"
    try:
        return segno.make_qr(text, error="m")
    except segno.DataOverflowError:
        raise InvalidInput("The short URL is too long for a QR code.") from None
