"""Part of right_values.py: the video formats of NPP 13.2 and the radial profiles, against their definitions."""

import re

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from direct import TYPES, Caller

WIDTH, HEIGHT, ALPHA = 38, 6, 99
# By NppiColorSpace: the weights of red and blue in luma.
WEIGHTS = {1: (0.299, 0.114), 2: (0.2126, 0.0722), 3: (0.2627, 0.0593)}
SHIFTS = np.arange(0, 40, 10)


def to_yuv(space: int) -> np.ndarray:
    """From RGB of 0 to 1, to luma of 0 to 1 and chroma of -0.5 to 0.5."""
    red, blue = WEIGHTS[space]
    luma = np.array([red, 1 - red - blue, blue])
    return np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])


class Sides:
    """What a name says of its RGB and its video."""

    def __init__(self, name: str) -> None:
        self.encodes, self.video = name.startswith("nppiRGB"), re.search(r"NV12|P01\d|UYVP|UYVY(16)?", name)[0]
        types = [t for t in re.findall(r"_(\d+[uf])", name) if t != "10u"]
        self.rgb = np.dtype(TYPES[types[0 if self.encodes else -1]])
        self.layout, self.video_layout = re.findall(r"A?[CP]\d", name.split("_")[-2])[:: 1 if self.encodes else -1]
        self.bits = {"NV12": 8, "UYVY": 8, "UYVP": 10, "P010": 10}.get(self.video, 16)
        self.sample = np.dtype("u1" if self.bits == 8 else "u2")
        self.rows = 2 if self.video_layout == "P2" else 1
        self.zeros = np.array([0, 1, 1]) << self.bits - 1
        self.white = 1 if self.rgb.kind == "f" else np.iinfo(self.rgb).max
        # UYVP is a shift of bytes.
        self.span = 1020 if (self.video, self.white) == ("UYVP", 255) else 2**self.bits - 1

    def packed(self, y: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray | list[np.ndarray]:
        y, u, v = (plane.astype(self.sample) << 6 * (self.video == "P010") for plane in (y, u, v))
        if self.video_layout != "C3":
            return [y, np.stack([u, v], 2)] if self.rows == 2 else [y, *(np.tile(plane, 2) for plane in (u, v))]
        groups = np.stack([u, y[:, ::2], v, y[:, 1::2]], 2)
        if self.video != "UYVP":
            return groups
        return np.ascontiguousarray((groups.astype("i8") << SHIFTS).sum(2)[..., None].view("u1")[..., :5])

    def unpacked(self, frame: np.ndarray | list[np.ndarray]) -> list[np.ndarray]:
        if self.video_layout != "C3":
            chroma = np.moveaxis(frame[1], 2, 0) if self.rows == 2 else (plane[:, : WIDTH // 2] for plane in frame[1:])
            return [frame[0], *chroma]
        if self.video == "UYVP":
            frame = np.pad(frame, ((0, 0), (0, 0), (0, 3))).view("i8") >> SHIFTS & 1023
        return [frame[..., 1::2].reshape(HEIGHT, WIDTH), frame[..., 0], frame[..., 2]]


def assert_nearest(got: np.ndarray, want: np.ndarray, highest: int | None, context: str) -> None:
    """Integers may be a float's error beyond a half away, and halves a step of theirs."""
    if highest is None:
        assert_allclose(got, want, 2**-10, 1e-6, err_msg=context)
    else:
        assert_allclose(got, np.clip(want, 0, highest), 0, 0.501 + highest * 3e-7, err_msg=context)


def video_follows_its_standard(call: Caller) -> None:
    random, size = np.random.default_rng(1), (WIDTH, HEIGHT)
    forms = r"nppi(\w*UYV[YP]\w+|P01\dTo\w+|RGBToNV12_8u_.3P2R|NV12To..._(8u_P2C4R|(601|BT2020)\w+))_Ctx"
    names = [name for name in call.known if re.fullmatch(forms, name)]
    assert len(names) == 45, len(names)
    for name in names:
        sides, alphas = Sides(name), dict.fromkeys(("nAlpha", "alpha", "nAlphaValue"), ALPHA)
        shape, order = (HEIGHT, WIDTH, int(sides.layout[-1])), -1 if "BGR" in name else 1
        for space in [1] if "_601" in name else [3] if "BT2020" in name else WEIGHTS:
            chroma = (HEIGHT // sides.rows, WIDTH // 2)
            planes = [random.integers(0, 2**sides.bits, each) for each in ((HEIGHT, WIDTH), chroma, chroma)]
            frame, context = sides.packed(*planes), f"{name} in space {space}"
            if sides.encodes:
                rgb = (random.uniform(-0.2, 1.2, shape).clip(0, 1) * sides.white).astype(sides.rgb)
                call(name, size, pSrc=rgb, pDst=frame, eColorSpace=space)
                want = rgb[..., :3].astype("f8") @ to_yuv(space).T * sides.span / sides.white + sides.zeros
                means = (want[:: sides.rows, ::2] + want[:: sides.rows, 1::2]) / 2
                for got, wanted in zip(sides.unpacked(frame), (want[..., 0], means[..., 1], means[..., 2])):
                    assert_nearest(got, wanted, 2**sides.bits - 1, context)
                continue
            call(name, size, pSrc=frame, pDst=(rgb := np.zeros(shape, sides.rgb)), eColorSpace=space, **alphas)
            yuv = np.stack([planes[0], *(plane.repeat(sides.rows, 0).repeat(2, 1) for plane in planes[1:])], 2)
            want = (yuv - sides.zeros) @ np.linalg.inv(to_yuv(space)).T * sides.white / sides.span
            assert_nearest(rgb[..., :3], want[..., ::order], sides.white if sides.rgb.kind == "u" else None, context)
            assert (rgb[..., 3:] == ALPHA).all(), context


def profiles_count_every_pixel(call: Caller) -> None:
    image, count = np.random.default_rng(1).random((23, 37)).astype("f4") + 1_000_000, 60
    rows, columns = np.indices(image.shape)
    shapes = [("Circular", 1, 0), ("Elliptical", 1, 0), ("Elliptical", 2.1, 1.5), ("Elliptical", 0.6, -0.4)]
    for (kind, ratio, angle), centre in ((shape, centre) for shape in shapes for centre in ((18, 11), (10.3, -2.6))):
        got = np.zeros((count, 3), "f4")
        given = {"oCenter": centre, "nProfileSamples": count, "nAstigmatismRatio": ratio, "nOrientationRadians": angle}
        call(f"nppi{kind}RadialProfile_32f_C1R_Ctx", (37, 23), pSrc=image, pProfileData=got.reshape(-1), **given)
        turned = (columns - centre[0] + 1j * (rows - centre[1])) * np.exp(-1j * angle)
        rings = np.sqrt(turned.real**2 + (turned.imag / ratio) ** 2).astype(int)
        values = [image[rings == ring].astype("f8") for ring in range(count)]
        assert_array_equal(got.view("i4")[:, 0], list(map(len, values)))
        assert_allclose(got[:, 1:], [(v.mean(), v.std()) if len(v) else (0, 0) for v in values], 1e-6)
        assert sum(map(len, values)) == image.size
