"""Read QR codes as a phone would see them on a dark page."""

import io

import resvg_py
import zxingcpp
from PIL import Image, ImageOps


def picture(data):
    if not data.startswith(b"\x89PNG"):
        data = resvg_py.svg_to_bytes(svg_string=data.decode(), skip_system_fonts=True)
    return Image.open(io.BytesIO(data)).convert("RGBA")


def scan(data):
    """The text in a PNG or an SVG."""
    image = picture(data)
    return _read(Image.alpha_composite(Image.new("RGBA", image.size, "black"), image))


def scan_text(lines):
    """The text in a drawing of black half blocks on white."""
    rows = [[one in inked for one in line] for line in lines for inked in ("▀█", "▄█")]
    pixels = bytes(0 if dark else 255 for row in rows for dark in row)
    image = Image.frombytes("L", (len(rows[0]), len(rows)), pixels)
    return _read(ImageOps.scale(image, 4, Image.Resampling.NEAREST))


def _read(image):
    page = ImageOps.expand(image.convert("L"), 20, "black")
    [found] = zxingcpp.read_barcodes(page, zxingcpp.BarcodeFormat.QRCode, try_invert=False)
    return found.text
