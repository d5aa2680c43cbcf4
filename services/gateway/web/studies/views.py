"""The studies' pages, and the files that they share."""

from ..feature import Feature
from . import clusters, profile

FEATURES = [Feature("studies", __name__, public=True), clusters.pages, profile.pages]
