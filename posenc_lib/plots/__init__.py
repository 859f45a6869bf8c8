"""The course's figure style, and the few drawing helpers that its notebooks share."""

from .comparison import difference
from .sliders import explore
from .style import COLORS, DIVERGING, SEQUENTIAL, figure, heatmap, ring, show

__all__ = [
    "COLORS",
    "DIVERGING",
    "SEQUENTIAL",
    "difference",
    "explore",
    "figure",
    "heatmap",
    "ring",
    "show",
]
