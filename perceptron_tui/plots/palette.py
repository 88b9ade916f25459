"""Chart colours and glyphs for each colour depth, on dark and on light backgrounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import rich.color
from rich.style import Style

from perceptron_tui.plots.color_depth import ColorDepth

type RGB = tuple[int, int, int]
# An integer indexes the terminal's colour table. None is the colour of the surrounding text or background.
type Color = RGB | int | None

GAIN_MARK = "▲"
LOSS_MARK = "▼"
ERROR_MARK = "✗"
UNLABELLED_MARK = "?"

_LETTERS = "ABCDEFGHJKLMNPQRSTUWZ"
_CLASS_GLYPHS = "●■◆★✚○□◇" + _LETTERS
_ASCII_CLASS_GLYPHS = "o#%*+@&$" + _LETTERS
MIN_SELF_NAMED_CLASSES = 4
DARK_TINT_OPACITY = 0.16
LIGHT_TINT_OPACITY = 0.13


class _Scheme(NamedTuple):
    """A ramp runs from just above 0 to the largest value. True-colour ramps are interpolated."""

    classes: Sequence[Color] = (None,)
    text: Color = None
    muted: Color = None
    faint: Color = None
    bar: Color = None
    accent: Color = None
    error: Color = None
    warning: Color = None
    tints: Sequence[Color] = (None,)
    textures: Sequence[Color] = ()
    neutral: Color = None
    negative_ramp: Sequence[Color] = ()
    positive_ramp: Sequence[Color] = ()
    gray_ramp: Sequence[Color] = ()


# The first classes follow Okabe and Ito's colour-blind-safe set, adjusted for contrast with the background.
# fmt: off
_DARK = _Scheme(
    classes=((86, 180, 233), (240, 168, 36), (32, 190, 145), (220, 135, 185), (240, 228, 66),
             (240, 115, 40), (120, 140, 255), (190, 190, 190), (180, 130, 245), (160, 205, 100)),
    text=(240, 240, 240), muted=(138, 142, 150), accent=(95, 215, 215), error=(255, 95, 95),
    warning=(255, 215, 95), faint=(70, 72, 78), bar=(62, 156, 164), neutral=(28, 29, 33),
    negative_ramp=((24, 66, 108), (40, 125, 196), (135, 208, 255)),
    positive_ramp=((104, 60, 22), (205, 120, 18), (255, 208, 100)), gray_ramp=((245, 245, 245),))
_LIGHT = _Scheme(
    classes=((0, 114, 178), (205, 115, 0), (0, 140, 100), (185, 80, 140), (145, 130, 0),
             (195, 60, 20), (80, 80, 210), (95, 95, 95), (135, 65, 195), (85, 135, 20)),
    text=(25, 25, 25), muted=(112, 116, 124), accent=(0, 95, 135), error=(210, 20, 20),
    warning=(165, 90, 0), faint=(200, 202, 206), bar=(72, 160, 168), neutral=(243, 243, 243),
    negative_ramp=((172, 208, 234), (84, 158, 212), (12, 88, 160)),
    positive_ramp=((250, 212, 155), (240, 155, 50), (185, 82, 0)), gray_ramp=((15, 15, 15),))
# The darkest hues of the 256-colour table are too strong for a tint, so dark regions get a texture.
_DARK_256 = _Scheme(
    classes=(74, 214, 43, 175, 227, 202, 105, 250, 141, 149),
    text=255, muted=245, accent=80, error=203, warning=221, faint=239, bar=73,
    textures=(31, 136, 29, 96, 100, 130, 61, 242, 97, 64), neutral=234,
    negative_ramp=(236, 24, 25, 32, 75, 117), positive_ramp=(236, 94, 130, 172, 214, 221),
    gray_ramp=range(235, 256))
_LIGHT_256 = _Scheme(
    classes=(25, 166, 29, 132, 100, 124, 62, 240, 91, 64),
    text=234, muted=243, accent=24, error=160, warning=130, faint=251, bar=73,
    tints=(195, 230, 194, 225, 229, 224, 189, 254, 183, 193), neutral=255,
    negative_ramp=(189, 153, 117, 75, 32, 25), positive_ramp=(230, 223, 222, 215, 208, 166),
    gray_ramp=range(254, 231, -1))
# These of the terminal's own colours are legible on dark and on light.
_ANSI = _Scheme(classes=(12, 3, 2, 5, 6, 1), muted=8, faint=8, bar=6, accent=6, error=9, warning=5)
# fmt: on


@dataclass(frozen=True)
class Palette:
    """`background` is the colour behind the chart, which true-colour tints are blended with."""

    color_depth: ColorDepth = ColorDepth.TRUECOLOR
    is_dark: bool = True
    is_ascii: bool = False
    background: RGB = (18, 18, 18)

    @cached_property
    def _scheme(self) -> _Scheme:
        match self.color_depth:
            case ColorDepth.TRUECOLOR:
                return _DARK if self.is_dark else _LIGHT
            case ColorDepth.EIGHT_BIT:
                return _DARK_256 if self.is_dark else _LIGHT_256
            case ColorDepth.ANSI:
                return _ANSI
            case ColorDepth.NONE:
                return _Scheme()

    @property
    def text(self) -> Color:
        return self._scheme.text

    @property
    def muted(self) -> Color:
        return self._scheme.muted

    @property
    def faint(self) -> Color:
        return self._scheme.faint

    @property
    def bar(self) -> Color:
        return self._scheme.bar

    @property
    def accent(self) -> Color:
        return self._scheme.accent

    @property
    def error(self) -> Color:
        return self._scheme.error

    @property
    def warning(self) -> Color:
        return self._scheme.warning

    @property
    def has_ramps(self) -> bool:
        """Whether there are enough colours to show a magnitude."""
        return self._scheme.neutral is not None

    def get_class_glyph(self, index: int, class_names: Sequence[str] = ()) -> str:
        """Return the mark of a class. Many classes with one-character names are their own marks."""
        is_self_named = len(class_names) >= MIN_SELF_NAMED_CLASSES and all(
            len(name) == 1 and "!" <= name <= "~" for name in class_names
        )
        if is_self_named and index < len(class_names):
            return class_names[index]
        glyphs = _ASCII_CLASS_GLYPHS if self.is_ascii else _CLASS_GLYPHS
        return glyphs[index % len(glyphs)]

    def get_class_color(self, index: int) -> Color:
        classes = self._scheme.classes
        return classes[index % len(classes)]

    def get_region_color(self, index: int) -> Color:
        """Return a soft tint of the class's colour, or None if this colour depth has none."""
        color = self.get_class_color(index)
        if isinstance(color, tuple):
            return _blend_colors(
                self.background, color, DARK_TINT_OPACITY if self.is_dark else LIGHT_TINT_OPACITY
            )
        tints = self._scheme.tints
        return tints[index % len(tints)]

    def get_texture_color(self, index: int) -> Color:
        """Return the colour of the texture that fills a region where there is no tint."""
        textures = self._scheme.textures or self._scheme.classes
        return textures[index % len(textures)]

    def get_sign_color(self, value: float) -> Color:
        if value == 0:
            return self.muted
        return self.get_class_color(int(value > 0))

    def get_heat_color(self, value: float) -> Color:
        """Return the colour of `value`, from -1 to 1. None without `has_ramps`."""
        ramp = self._scheme.positive_ramp if value > 0 else self._scheme.negative_ramp
        return _sample_ramp([self._scheme.neutral, *ramp], abs(value))

    def get_gray_color(self, value: float) -> Color:
        """Return the colour of a pixel, from 0 (empty) to 1. None without `has_ramps`."""
        return _sample_ramp([self._scheme.neutral, *self._scheme.gray_ramp], value)


def _blend_colors(start: RGB, end: RGB, fraction: float) -> RGB:
    red, green, blue = (round(low + (high - low) * fraction) for low, high in zip(start, end, strict=True))
    return red, green, blue


def _sample_ramp(ramp: Sequence[Color], fraction: float) -> Color:
    position = min(max(fraction, 0), 1) * (len(ramp) - 1)
    index = int(position)
    start, end = ramp[index], ramp[min(index + 1, len(ramp) - 1)]
    if isinstance(start, tuple) and isinstance(end, tuple):
        return _blend_colors(start, end, position - index)
    return ramp[round(position)]


def _to_rich_color(color: Color) -> rich.color.Color | None:
    if color is None:
        return None
    return rich.color.Color.from_ansi(color) if isinstance(color, int) else rich.color.Color.from_rgb(*color)


@lru_cache(maxsize=4096)
def create_style(foreground: Color) -> Style:
    return Style(color=_to_rich_color(foreground))
