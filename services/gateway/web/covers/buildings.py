"""Buildings, each drawn standing on the origin."""

from random import Random

from .palettes import Palette
from .shapes import arch, box, disc, placed, shape


def museum(dice: Random, tones: Palette) -> str:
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


def ruin(dice: Random, tones: Palette) -> str:
    lower = "".join(arch(x, 6, 24, 46) for x in range(-102, 90, 36))
    upper = "".join(arch(x, -54, 12, 22) for x in range(-100, dice.choice((-20, 20)), 20))
    return shape(f"M-112 6v-92H22v9h9v12h12v13h58v14h11V6z{lower}{upper}", tones.middle)


def castle(dice: Random, tones: Palette) -> str:
    parts = [shape(box(-80, -44, 160, 50) + arch(-34, 0, 20, 32), tones.middle)]
    for x in (-92, -2, 62):
        height = dice.randint(62, 112)
        tower = f"M{x} 6V{-height}h7v7h5v-7h7v7h5v-7h7V6z"
        parts += [shape(tower, tones.middle), shape(arch(x + 12, 34 - height, 7, 15), tones.sun)]
    return "".join(parts)


def church(dice: Random, tones: Palette) -> str:
    eaves, spire = dice.randint(84, 100), dice.choice((16, 44))
    steeple = f"V{-eaves}l13-{spire} 13 {spire}"
    walls = f"M-84 6v-40l32-14{steeple}V-66L0-90l26 24{steeple}V-48l32 14V6z"
    slits = "".join(arch(x, foot, 8, 22) for x in (-43, 35) for foot in (-20, -56))
    return shape(walls, tones.middle) + shape(disc(0, -54, 11) + arch(-11, 0, 22, 34) + slits, tones.sun)


def mosque(dice: Random, tones: Palette) -> str:
    height = dice.randint(92, 112)
    dome = "M-64 6v-54h34c-22-34 18-44 30-66 12 22 52 32 30 66h34V6z"
    minarets = "".join(f"M{x - 5} 6V{-height}l5-20 5 20V6z" for x in (-88, 88))
    balconies = "".join(box(x - 8, 16 - height, 16, 4) for x in (-88, 88))
    doors = arch(-12, 0, 24, 38) + "".join(arch(x, -8, 12, 24) for x in (-54, -34, 22, 42))
    return shape(dome + minarets, tones.sun) + shape(doors + balconies, tones.middle)


def pagoda(dice: Random, tones: Palette) -> str:
    floors = dice.choice((2, 2, 3, 4))
    rise = min(40, 124 // floors)
    parts: list[str] = []
    for floor in range(floors):
        half, foot = 128 // floors - floor * 32 // floors + 4, 4 - rise * floor
        posts = "".join(box(half * step / 2 - 2, foot - rise + 6, 4, rise - 6) for step in range(-2, 3))
        roof = f"M{-half - 24} {foot - rise + 6}q20 2 32-12H{half - 8}q12 14 32 12"
        roof += f"q-8 10-24 10H{-half}q-16 0-24-10z"
        hall = shape(box(-half, foot - rise, 2 * half, rise), tones.sun) + shape(posts, "#d9583b")
        parts.insert(0, hall + shape(roof, tones.near))
    return "".join(parts)


def tower(dice: Random, tones: Palette) -> str:
    blocks = "".join(box(x, -(height := dice.randint(22, 58)), 22, height + 6) for x in range(-108, 100, 24))
    mast = "M-20 6Q-5-50-4-104h-9l-3-12 12-5 4-42 4 42 12 5-3 12H4Q5-50 20 6z"
    return shape(blocks, tones.middle) + shape(mast, tones.near) + shape(box(-11, -114, 22, 4), tones.sun)


def shop_front(floors: int, tables: bool, dice: Random, tones: Palette) -> str:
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
