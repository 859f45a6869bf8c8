"""The course's figure style, and the few drawing helpers that its notebooks share."""

from .comparison import difference
from .phases import phase_map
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
    "phase_map",
    "ring",
    "show",
]
