"""The course's figure style, and the few drawing helpers that its notebooks share."""

from .sliders import explore
from .style import COLORS, DIVERGING, SEQUENTIAL, figure, heatmap, show

__all__ = ["COLORS", "DIVERGING", "SEQUENTIAL", "explore", "figure", "heatmap", "show"]
