"""The pieces of a scene, as SVG, on a canvas 400 wide and 260 high."""

import math
from random import Random


def shape(outline: str, colour: str, opacity: float = 1) -> str:
    return f'<path d="{outline}" fill="{colour}" opacity="{opacity}" fill-rule="evenodd"/>'


def line(outline: str, colour: str, width: float = 2, opacity: float = 1) -> str:
    return (
        f'<path d="{outline}" fill="none" stroke="{colour}" stroke-width="{width}" '
        f'stroke-linecap="round" opacity="{opacity}"/>'
    )


def placed(drawing: str, x: float, y: float, scale: float = 1, turn: float = 0) -> str:
    return f'<g transform="translate({x:.0f} {y:.0f}) scale({scale:.2f}) rotate({turn:.0f})">{drawing}</g>'


def box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x:.0f} {y:.0f}h{width:.0f}v{height:.0f}h{-width:.0f}z"


def disc(x: float, y: float, radius: float) -> str:
    half = f"a{radius} {radius} 0 1 0"
    return f"M{x - radius:.0f} {y:.0f}{half} {2 * radius} 0{half} {-2 * radius} 0z"


def arch(x: float, foot: float, width: int, height: int) -> str:
    radius = width / 2
    return f"M{x:.0f} {foot:.0f}v{radius - height}a{radius} {radius} 0 0 1 {width} 0v{height - radius}z"


def hills(dice: Random, level: int, swell: int, colour: str) -> str:
    phase, pace = dice.uniform(0, math.tau), dice.uniform(45, 85)
    heights = (
        f"{x} {level + swell * (math.sin(phase + x / pace) + 0.3 * math.sin(x / 29 - phase)):.1f}"
        for x in range(0, 401, 5)
    )
    return shape(f"M0 260L{' '.join(heights)}V260z", colour)


def peak(height: int, colour: str, snow: str) -> str:
    body = shape(f"M-120 0L0 {-height}L120 0z", colour)
    cap = shape(f"M0 {-height}l30 {height / 4}-16-5-9 12-11-13-10 9-14-3z", snow)
    return body + cap + shape(f"M0 {-height}L120 0H24l-20 {-height / 2}z", "#000", 0.1)


def cloud(colour: str) -> str:
    return shape("M-34 0a9 9 0 0 1 10-12a16 16 0 0 1 30-5a12 12 0 0 1 19 6a6 6 0 0 1 5 11z", colour, 0.55)


def pine(colour: str) -> str:
    return shape("M0-58l11 21h-5l11 18h-6l11 16H2v9h-4v-9h-20l11-16h-6l11-18h-5z", colour)


def cypress(colour: str) -> str:
    return shape("M0-62c9 18 13 44 2 58v10h-4V-4c-11-14-7-40 2-58z", colour)


def palm(colour: str) -> str:
    frond = shape("M0 0q26-22 56 2q-28-10-56-2z", colour)
    half = "".join(placed(frond, 0, 0, 1, turn) for turn in (-52, -14, 26))
    crown = f'{half}<g transform="scale(-1 1)">{half}</g>'
    return shape("M-5 8q2-70 21-118h4q-14 50-14 118z", colour) + placed(crown, 18, -110, 1, 8)


def sailboat(sail: str, hull: str) -> str:
    return shape("M1-4v-38l22 38zM-2-4v-30l-15 30z", sail) + shape("M-19-1h44l-8 8h-30z", hull)


def balloon(colour: str, stripe: str) -> str:
    skin = shape("M-6 26C-34 0-22-24 0-24S34 0 6 26z" + box(-4, 31, 8, 6), colour)
    return skin + shape("M-2 26C-13 0-9-24 0-24S13 0 2 26z", stripe) + line("M-5 26l2 6M5 26l-2 6", colour, 1)


def windows(dice: Random, x: int, top: int, width: int, foot: int, lit: float) -> str:
    spots = ((left, y) for left in range(x + 6, x + width - 7, 10) for y in range(top + 9, foot - 8, 15))
    return "".join(box(left, y, 4, 7) for left, y in spots if dice.random() < lit)
