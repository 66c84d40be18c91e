import io

import PIL.Image
import pytest

from pickclip_core.clipboard import images
from pickclip_core.clipboard.backend import UnreadableCopyError
from tests.support.desktops import picture


@pytest.mark.parametrize(
    ("format", "mode"), [("JPEG", "CMYK"), ("GIF", "P"), ("BMP", "RGB"), ("WEBP", "RGBA"), ("TIFF", "I;16")]
)
def test_common_formats_become_png(format, mode):
    image = images.load(picture(format, mode=mode))
    png = PIL.Image.open(io.BytesIO(image.png))
    assert (png.format, png.size, image.width, image.height) == ("PNG", (40, 30), 40, 30)


@pytest.mark.parametrize("data", [b"", picture()[:500], picture("EPS")], ids=["empty", "cut short", "postscript"])
def test_anything_else_is_unreadable(data):
    with pytest.raises(UnreadableCopyError, match="damaged"):
        images.load(data)


@pytest.mark.parametrize(("limit", "cause"), [("MAX_IMAGE_PIXELS", "megapixels"), ("MAX_IMAGE_BYTES", "MiB")])
def test_an_image_over_a_limit_is_refused(monkeypatch, limit, cause):
    monkeypatch.setattr(images, limit, 1199)
    with pytest.raises(UnreadableCopyError, match=cause):
        images.load(picture())


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "1"])
def test_shrinking_fits_the_budget_and_keeps_the_shape(mode):
    image = images.load(picture(size=(800, 400), mode=mode))
    assert images.shrink(image, len(image.png)) is image
    small = images.shrink(image, 20_000)
    assert 5_000 < len(small.png) <= 20_000
    assert small.width / small.height == pytest.approx(2, abs=0.05)
    assert images.load(small.png) == small


def test_an_impossible_budget_ends_at_one_pixel():
    assert images.shrink(images.load(picture()), 0).width == 1
