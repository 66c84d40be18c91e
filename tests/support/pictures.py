import io
import random

import PIL.Image


def noise(width, height, kind="PNG"):
    """An image that does not compress."""
    file = io.BytesIO()
    PIL.Image.frombytes("RGB", (width, height), random.Random(1).randbytes(width * height * 3)).save(file, kind)
    return file.getvalue()
