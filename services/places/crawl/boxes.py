"""Boxes of latitude and longitude, which split into quarters."""

from math import cos, hypot, radians
from typing import NamedTuple

KM_PER_DEGREE = 111.2


class Box(NamedTuple):
    south: float
    west: float
    north: float
    east: float

    @classmethod
    def around(cls, latitude: float, longitude: float, km: float) -> Box:
        up = km / KM_PER_DEGREE
        across = up / max(cos(radians(latitude)), 0.01)
        return cls(
            max(latitude - up, -90),
            max(longitude - across, -180),
            min(latitude + up, 90),
            min(longitude + across, 180),
        )

    @property
    def centre(self) -> tuple[float, float]:
        return (self.south + self.north) / 2, (self.west + self.east) / 2

    @property
    def height_km(self) -> float:
        return (self.north - self.south) * KM_PER_DEGREE

    def quarters(self) -> list[Box]:
        latitude, longitude = self.centre
        return [
            Box(south, west, north, east)
            for south, north in ((self.south, latitude), (latitude, self.north))
            for west, east in ((self.west, longitude), (longitude, self.east))
        ]

    def km_from(self, latitude: float, longitude: float) -> float:
        """The distance from a point to the nearest part of the box."""
        up = max(self.south - latitude, latitude - self.north, 0)
        across = max(self.west - longitude, longitude - self.east, 0) * cos(radians(latitude))
        return hypot(up, across) * KM_PER_DEGREE
