"""Travel-poster scenes: one for each factor, and a street front for hotels, restaurants and shops."""

import math
from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

from . import shapes
from .shapes import arch, box, disc, hills, line, placed, shape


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


def _grove(dice: Random, tree: str, count: int) -> str:
    """Trees at both edges, which leave the middle open."""
    spots = (dice.choice((dice.randint(0, 85), dice.randint(325, 400))) for _ in range(count))
    return "".join(placed(tree, x, dice.randint(238, 252), dice.uniform(0.8, 1.5)) for x in spots)


def _coast(dice: Random, tones: Palette) -> str:
    ripples = "".join(f"M{dice.randint(0, 380)} {y}h{dice.randint(14, 50)}" for y in range(172, 222, 6))
    palm = shapes.palm(tones.near)
    return (
        hills(dice, 160, 14, tones.far)
        + shape(box(0, 164, 400, 96), tones.middle)
        + line(ripples, tones.sun, 1.5, 0.5)
        + placed(shapes.sailboat(tones.sun, tones.near), dice.randint(190, 330), 182, 0.8)
        + hills(dice, 226, 7, tones.horizon)
        + placed(palm, dice.randint(40, 80), 250, dice.uniform(1.1, 1.4))
        + placed(palm, dice.randint(95, 125), 252, 0.85, 12)
    )


def _monument(building: Callable[[Random, Palette], str], dice: Random, tones: Palette) -> str:
    return (
        hills(dice, 178, 16, tones.far)
        + placed(building(dice, tones), dice.randint(165, 235), 218, dice.uniform(0.95, 1.15))
        + hills(dice, 214, 3, tones.middle)
        + hills(dice, 238, 5, tones.near)
        + _grove(dice, shapes.cypress(tones.near), 5)
    )


def _museum(dice: Random, tones: Palette) -> str:
    half = dice.choice((54, 72, 90))
    columns = "".join(box(x - 4, -66, 8, 52) for x in range(9 - half, half, 18))
    steps = box(-half - 4, -14, 2 * half + 8, 6) + box(-half - 12, -8, 2 * half + 24, 12)
    roof = f"M{-half - 6}-77L0-103L{half + 6}-77z" + box(-half, -75, 2 * half, 9) + disc(0, -87, 4)
    dome = shape(arch(-32, -70, 64, 58) + box(-2, -140, 4, 12), tones.middle) if dice.random() < 0.5 else ""
    return (
        dome
        + shape(box(4 - half, -78, 2 * half - 8, 70), tones.middle)
        + shape(columns + steps + roof, tones.sun)
    )


def _ruin(dice: Random, tones: Palette) -> str:
    if dice.random() < 0.5:
        lower = "".join(arch(x, 6, 24, 46) for x in range(-102, 90, 36))
        upper = "".join(arch(x, -54, 12, 22) for x in range(-100, 20, 20))
        return shape(f"M-112 6v-92H22v9h9v12h12v13h58v14h11V6z{lower}{upper}", tones.middle)
    parts = [shape(box(-80, -44, 160, 50) + arch(-30, 0, 20, 32), tones.middle)]
    for x in (-92, -2, 62):
        height = dice.randint(62, 112)
        tower = f"M{x} 6V{-height}h7v7h5v-7h7v7h5v-7h7V6z"
        parts += [shape(tower, tones.middle), shape(arch(x + 12, 34 - height, 7, 15), tones.sun)]
    return "".join(parts)


def _old_town(dice: Random, tones: Palette) -> str:
    x = dice.randint(110, 250)
    dome = arch(x, 260, 64, 164) + box(x + 30, 82, 4, 14) + f"M{x + 80} 260V104l11-34 11 34V260z"
    parts, left = [hills(dice, 176, 10, tones.far), shape(dome, tones.middle)], -10
    while left < 400:
        width, top = dice.choice((36, 46, 56)), dice.randint(172, 206)
        house = f"M{left} 260V{top}l{width / 2}-{dice.choice((6, 16, 22))}L{left + width} {top}V260z"
        lights = shapes.windows(dice, left, top, width, 250, 0.55)
        parts += [shape(house, tones.near, dice.choice((0.86, 1))), shape(lights, tones.sun, 0.9)]
        left += width
    return "".join(parts)


def _open_air(dice: Random, tones: Palette) -> str:
    spots = zip(dice.sample(range(70, 340, 65), 3), (1.35, 0.8, 0.5), strict=True)
    balloon = shapes.balloon("#d9583b", tones.sun)
    return (
        hills(dice, 172, 18, tones.far)
        + hills(dice, 202, 14, tones.middle)
        + "".join(placed(balloon, x, dice.randint(70, 115), scale) for x, scale in spots)
        + hills(dice, 236, 10, tones.near)
    )


def _night_out(dice: Random, tones: Palette) -> str:
    parts = []
    for colour, tops in ((tones.far, (105, 170)), (tones.middle, (145, 205))):
        for x in range(-dice.randint(0, 20), 400, 38):
            top = dice.randint(*tops)
            lights = shapes.windows(dice, x, top, 36, 250, 0.3)
            parts += [shape(box(x, top, 36, 160), colour), shape(lights, tones.sun, 0.7)]
    rim = [(62 * math.cos(step * math.tau / 12), 62 * math.sin(step * math.tau / 12)) for step in range(12)]
    spokes = "".join(f"M0 0L{x:.0f} {y:.0f}" for x, y in rim)
    wheel = line(disc(0, 0, 62) + spokes, tones.near) + line("M-26 92L0 0l26 92", tones.near, 5)
    wheel += shape("".join(disc(x, y, 5) for x, y in rim), tones.sun)
    return "".join(parts) + placed(wheel, dice.randint(90, 310), 152) + hills(dice, 242, 2, tones.near)


def _wilds(dice: Random, tones: Palette) -> str:
    heights = sorted(dice.sample(range(85, 150, 8), 3))
    peaks = zip(dice.sample(range(70, 350, 68), 3), heights, strict=True)
    return (
        "".join(placed(shapes.peak(height, tones.far, tones.sun), x, 205) for x, height in peaks)
        + hills(dice, 194, 9, tones.middle)
        + hills(dice, 234, 8, tones.near)
        + _grove(dice, shapes.pine(tones.near), 8)
    )


def _front(floors: int, tables: bool, dice: Random, tones: Palette) -> str:
    top = -66 - 30 * floors
    panes = "".join(arch(x, -70 - 30 * floor, 14, 20) for x in range(-55, 50, 24) for floor in range(floors))
    glass = box(-58, -40, 44, 30) + box(22, -40, 36, 30) + box(-6, -40, 20, 40)
    awning = (
        shape(f"M{x} -62h16v16a8 8 0 0 1-16 0z", tones.sun if at % 2 else "#d9583b")
        for at, x in enumerate(range(-72, 72, 16))
    )
    parasol = shape("M-24-34q24-22 48 0zM-1-34h2v20h12v3H1V2h-2v-13h-12v-3h12z", tones.near)
    walls = shape(box(-68, top, 136, 8 - top) + box(-74, top - 7, 148, 7), tones.middle)
    terrace = placed(parasol, -102, 0) + placed(parasol, 102, 0) if tables else ""
    return walls + shape(panes + glass, tones.horizon) + "".join(awning) + terrace


_DAY = (LAGOON, APRICOT, GOLD, ROSE, MORNING, MEADOW)
SCENES: dict[str, tuple[Callable[[Random, Palette], str], tuple[Palette, ...]]] = {
    "sun_chillout": (_coast, (LAGOON, LAGOON, APRICOT, MORNING, ROSE)),
    "knowledge_travel": (partial(_monument, _museum), (MORNING, LAGOON, GOLD, ROSE, MEADOW)),
    "independence_history": (partial(_monument, _ruin), (GOLD, APRICOT, ROSE, MEADOW, MORNING)),
    "culture_indulgence": (_old_town, (ROSE, APRICOT, DUSK, GOLD, LAGOON)),
    "social_sports": (_open_air, (MEADOW, LAGOON, MORNING, GOLD)),
    "action_fun": (_night_out, (DUSK, NIGHT)),
    "nature_recreation": (_wilds, (MEADOW, MEADOW, MORNING, LAGOON, APRICOT, ROSE)),
    "hotel": (partial(_monument, partial(_front, 3, False)), _DAY),
    "restaurant": (partial(_monument, partial(_front, 1, True)), (*_DAY, DUSK)),
    "shop": (partial(_monument, partial(_front, 1, False)), _DAY),
}


def draw(scene: str, seed: int) -> str:
    dice, (land, palettes) = Random(seed), SCENES[scene]
    tones = dice.choice(palettes)
    x, y, radius = dice.randint(60, 340), dice.randint(62, 110), dice.randint(20, 32)
    sun = shape(disc(x, y, radius + 14), tones.sun, 0.22) + shape(disc(x, y, radius), tones.sun)
    clouds = "".join(
        placed(
            shapes.cloud(tones.sun),
            left + dice.randint(0, 150),
            dice.randint(45, 105),
            dice.uniform(0.6, 1.2),
        )
        for left in (20, 230)
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 260" width="400" height="260">'
        f'<linearGradient id="sky" x2="0" y2="0.72"><stop stop-color="{tones.sky}"/>'
        f'<stop offset="1" stop-color="{tones.horizon}"/></linearGradient>'
        f"{shape(box(0, 0, 400, 260), 'url(#sky)')}{sun}{clouds}{land(dice, tones)}</svg>"
    )
