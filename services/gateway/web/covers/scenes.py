"""Travel-poster scenes: one for each factor, some landmarks, and street fronts."""

import math
from collections.abc import Callable
from functools import partial
from random import Random

from . import buildings, shapes
from .palettes import APRICOT, DAY, DUSK, GOLD, LAGOON, MEADOW, MORNING, NIGHT, ROSE, Palette
from .shapes import arch, box, disc, hills, line, placed, shape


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


SCENES: dict[str, tuple[Callable[[Random, Palette], str], tuple[Palette, ...]]] = {
    "sun_chillout": (_coast, (LAGOON, LAGOON, APRICOT, MORNING, ROSE)),
    "knowledge_travel": (partial(_monument, buildings.museum), (MORNING, LAGOON, GOLD, ROSE, MEADOW)),
    "independence_history": (partial(_monument, buildings.castle), (GOLD, APRICOT, ROSE, MEADOW, MORNING)),
    "culture_indulgence": (_old_town, (ROSE, APRICOT, DUSK, GOLD, LAGOON)),
    "social_sports": (_open_air, (MEADOW, LAGOON, MORNING, GOLD)),
    "action_fun": (_night_out, (DUSK, NIGHT)),
    "nature_recreation": (_wilds, (MEADOW, MEADOW, MORNING, LAGOON, APRICOT, ROSE)),
    "ruin": (partial(_monument, buildings.ruin), DAY),
    "church": (partial(_monument, buildings.church), DAY),
    "mosque": (partial(_monument, buildings.mosque), DAY),
    "pagoda": (partial(_monument, buildings.pagoda), DAY),
    "tower": (partial(_monument, buildings.tower), DAY),
    "hotel": (partial(_monument, partial(buildings.shop_front, 3, False)), DAY),
    "restaurant": (partial(_monument, partial(buildings.shop_front, 1, True)), (*DAY, DUSK)),
    "shop": (partial(_monument, partial(buildings.shop_front, 1, False)), DAY),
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
    ground = land(dice, tones)
    if dice.random() < 0.5:
        ground = f'<g transform="matrix(-1 0 0 1 400 0)">{ground}</g>'
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 260" width="400" height="260">'
        f'<linearGradient id="sky" x2="0" y2="0.72"><stop stop-color="{tones.sky}"/>'
        f'<stop offset="1" stop-color="{tones.horizon}"/></linearGradient>'
        f"{shape(box(0, 0, 400, 260), 'url(#sky)')}{sun}{clouds}{ground}</svg>"
    )
