"""Every image is kept as a PNG. Pillow is imported on first use: most days nobody copies a picture."""

import io
import math
import warnings
from typing import TYPE_CHECKING

from pickclip_core.clipboard.backend import MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS, Image, UnreadableCopyError

if TYPE_CHECKING:
    import PIL.Image

# Any app can put bytes on the clipboard, and some of Pillow's other decoders run programs (EPS: Ghostscript).
_FORMATS = ("PNG", "TIFF", "JPEG", "WEBP", "GIF", "BMP", "DIB")
_NEXT_STEP = "Copy a smaller image."


def load(data: bytes) -> Image:
    """A PNG as it is, or another common format converted."""
    import PIL.ImageOps

    picture = _decode(data)
    if picture.format != "PNG":
        PIL.ImageOps.exif_transpose(picture, in_place=True)
        data = _encode(picture)
    if len(data) > MAX_IMAGE_BYTES:
        raise UnreadableCopyError(f"The image is larger than {MAX_IMAGE_BYTES >> 20} MiB as a PNG.", _NEXT_STEP)
    return Image(data, *picture.size)


def shrink(image: Image, max_bytes: int) -> Image:
    """The image, scaled down until its PNG fits in `max_bytes` or is a single pixel."""
    if len(image.png) <= max_bytes:
        return image
    original = _in_true_colour(_decode(image.png))
    scale = 1.0
    while True:
        # Bytes grow roughly with area; aiming a little low saves another round.
        scale *= 0.9 * math.sqrt(max(max_bytes, 1) / len(image.png))
        size = max(1, int(original.width * scale)), max(1, int(original.height * scale))
        image = Image(_encode(original.resize(size, reducing_gap=2.0)), *size)
        if len(image.png) <= max_bytes or size == (1, 1):
            return image


def on_white(image: Image) -> "PIL.Image.Image":
    """The image in RGB, as it looks on a white page."""
    import PIL.Image

    picture = _in_true_colour(_decode(image.png))
    if picture.mode == "RGB":
        return picture
    page = PIL.Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    return page


def _decode(data: bytes) -> "PIL.Image.Image":
    import PIL.Image

    too_many_pixels = f"The image has more than {MAX_IMAGE_PIXELS // 1_000_000} megapixels."
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of images somewhat under our limit
            picture = PIL.Image.open(io.BytesIO(data), formats=_FORMATS)
            if picture.width * picture.height <= MAX_IMAGE_PIXELS:
                picture.load()
                return picture
    except PIL.Image.DecompressionBombError:
        pass
    except Exception as error:  # decoders raise anything from SyntaxError to struct.error
        raise UnreadableCopyError(
            "The image is damaged, or is not a PNG, TIFF, JPEG, WebP, GIF or BMP.", "Copy it again."
        ) from error
    raise UnreadableCopyError(too_many_pixels, _NEXT_STEP)


def _in_true_colour(picture: "PIL.Image.Image") -> "PIL.Image.Image":
    if picture.mode.startswith("I;16"):  # a plain conversion would clip 16-bit greys to white
        picture = picture.convert("I").point(lambda level: level / 256)
    if picture.mode not in ("RGB", "RGBA", "P"):  # a CMYK or grey profile does not describe RGB pixels
        picture.info.pop("icc_profile", None)
    mode = "RGBA" if picture.has_transparency_data else "RGB"
    return picture if picture.mode == mode else picture.convert(mode)


def _encode(picture: "PIL.Image.Image") -> bytes:
    png = io.BytesIO()
    (picture if picture.mode in ("1", "L", "LA", "P") else _in_true_colour(picture)).save(png, "PNG")
    return png.getvalue()
