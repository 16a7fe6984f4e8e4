"""Pillow's format SVDZ."""
import json
import struct
from functools import partial
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps

from . import _native
from ._arguments import as_samples, keywords, shown_by
from ._calls import interruptibly

FORMAT, MAGIC = "SVDZ", b"\x89SVZ"
ICC, DENSITY, EXIF, XMP = 1, 6, 7, 8
EXIF_PREFIX, PER_METRE, METRES_PER_INCH = b"Exif\0\0", 1, 0.0254
TARGETS = ("rank", "error", "energy", "psnr", "size", "quality", "lossless", "max_error", "layout",
           "threads")
MODES = {(1, False): "L", (1, True): "LA", (3, False): "RGB", (3, True): "RGBA"}


class SvdzFile(ImageFile.ImageFile):  # type: ignore[misc]
    """A stack's frames are reached by seek()."""

    format, format_description = FORMAT, "svdimg container"

    def _open(self) -> None:
        self._data = self.fp.read()
        try:
            text, metadata = _native.inspect(self._data, keywords())
        except _native.Error as error:
            raise OSError(str(error)) from error
        facts = json.loads(text)
        mode = MODES[facts["channels"], facts["alpha"]]
        # The attribute became a property in Pillow 10.1.
        setattr(self, "_mode" if hasattr(Image.Image, "mode") else "mode",
                "I;16" if mode == "L" and facts["depth"] > 8 else mode)
        self._size = facts["width"], facts["height"]
        self.info.update(_info_of(dict(metadata)))
        self.n_frames = facts.get("frames", 1)
        self.is_animated = self.n_frames > 1
        self._frame, self._loaded_frame = 0, -1

    def seek(self, frame: int) -> None:
        if self._seek_check(frame):
            self._frame = frame

    def tell(self) -> int:
        return self._frame

    def load(self) -> Any:
        if self._loaded_frame != self._frame:
            decode = partial(_native.decompress, self._data, True, keywords(frame=self._frame + 1))
            try:
                samples = shown_by(*interruptibly(self.width * self.height, decode))
            except _native.Error as error:
                raise OSError(str(error)) from error
            self.im = Image.frombytes(self.mode, self.size, _in_mode(samples, self.mode)).im
            self._loaded_frame, self.readonly = self._frame, 0
            if self._exclusive_fp and self.fp:
                self.fp.close()
        return Image.Image.load(self)


def _in_mode(samples: NDArray[Any], mode: str) -> NDArray[Any]:
    """Pillow has 16 bits only for grey."""
    if mode == "I;16":
        return samples.astype("<u2", copy=False)
    return samples if samples.dtype == np.uint8 else (samples >> 8).astype(np.uint8)


def _info_of(items: dict[int, bytes]) -> dict[str, Any]:
    info: dict[str, Any] = {key: prefix + items[kind] for key, kind, prefix in [
        ("icc_profile", ICC, b""), ("exif", EXIF, EXIF_PREFIX), ("xmp", XMP, b"")] if kind in items}
    if items.get(DENSITY, b"")[8:] == bytes([PER_METRE]):
        info["dpi"] = tuple(n * METRES_PER_INCH for n in struct.unpack(">IIx", items[DENSITY]))
    return info


def _items_of(picture: Image.Image) -> list[tuple[int, bytes]]:
    """EXIF is written afresh, which drops a thumbnail that may show what was cropped away."""
    info, exif = picture.info, picture.getexif()
    items = [(ICC, info.get("icc_profile")), (XMP, info.get("xmp")),
             (EXIF, exif and exif.tobytes().removeprefix(EXIF_PREFIX))]
    if info.get("dpi"):
        density = (round(float(n) / METRES_PER_INCH) for n in info["dpi"])
        items.append((DENSITY, struct.pack(">IIB", *density, PER_METRE)))
    return [(kind, body.encode() if isinstance(body, str) else bytes(body))
            for kind, body in items if body]


def _prepared(picture: Image.Image, options: dict[str, Any]) -> Image.Image:
    """An upright copy, in a mode that NumPy shows as it is, with the metadata that is asked for."""
    clear = "transparency" in picture.info or picture.mode == "PA" or (
        picture.mode == "P" and picture.palette.mode == "RGBA")
    if picture.mode in ("1", "L"):
        picture = picture.convert("LA" if clear else "L")
    elif picture.mode in ("P", "PA", "RGB", "RGBX"):
        picture = picture.convert("RGBA" if clear else "RGB")
    elif picture.mode in ("LA", "RGBA") or picture.mode.startswith("I"):
        picture = picture.copy()
    else:
        raise OSError(f"cannot write mode {picture.mode} as {FORMAT}")
    picture.info.update({key: options[key] for key in ("icc_profile", "exif", "xmp", "dpi")
                         if key in options})
    if isinstance(picture.info.get("exif"), Image.Exif):
        picture.info["exif"] = picture.info["exif"].tobytes()
    return ImageOps.exif_transpose(picture)


def _save(picture: Image.Image, file: IO[bytes], _name: object) -> None:
    options = picture.encoderinfo
    picture = _prepared(picture, options)
    samples = np.ascontiguousarray(as_samples(np.atleast_3d(np.asarray(picture))))
    if picture.mode == "I":  # as Pillow may open 16-bit grey
        if samples.dtype == np.int16:
            raise OSError(f"cannot write negative levels as {FORMAT}; use svdimg.compress")
        samples = samples.astype(np.uint16)
    target = keywords(**{name: options[name] for name in TARGETS if name in options})
    file.write(interruptibly(samples.size, partial(_native.compress, samples, _items_of(picture),
                                                   None, True, target))[0])


def register() -> None:
    Image.register_open(FORMAT, SvdzFile, lambda start: start.startswith(MAGIC))
    Image.register_save(FORMAT, _save)
    Image.register_extension(FORMAT, ".svdz")
    Image.register_mime(FORMAT, "image/x-svdz")
