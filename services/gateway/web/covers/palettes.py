"""The colours of a scene, from the back to the front."""

from typing import NamedTuple


class Palette(NamedTuple):
    sky: str
    horizon: str
    sun: str
    far: str
    middle: str
    near: str


LAGOON = Palette("#7fcfd4", "#fdf0cf", "#fffaf0", "#5db7b7", "#23898f", "#124e57")
APRICOT = Palette("#f6a879", "#fde9bd", "#fff8e3", "#e58f6f", "#b85c55", "#592f43")
GOLD = Palette("#f3c467", "#fdf1d2", "#fffbef", "#dda55f", "#b06e3f", "#58372b")
ROSE = Palette("#d996b4", "#fde2c8", "#fff5e6", "#c383a2", "#8d5484", "#432b55")
MORNING = Palette("#8fbbe6", "#f6eedc", "#fffdf4", "#8aa9cf", "#4d72a6", "#22385f")
MEADOW = Palette("#a9d6cb", "#f9f2d0", "#fffdf0", "#86b79c", "#468a6c", "#1b4a41")
DUSK = Palette("#3b3577", "#ee8f83", "#ffe2a8", "#84578f", "#4b3671", "#211b42")
NIGHT = Palette("#16305c", "#5f9fb5", "#ffe9b3", "#3d6b95", "#24446f", "#101f3c")
DAY = (LAGOON, APRICOT, GOLD, ROSE, MORNING, MEADOW)
