"""Complex matrices, drawn by magnitude and phase."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike

from .style import heatmap


def phase_map(ax: Axes, values: ArrayLike, **options: Any) -> AxesImage:
    """Draw a complex matrix: colour is the magnitude, and an arrow points along the phase.

    The arrow points right for a positive number and up for i. An exact zero has no phase and
    is written as 0; an entry that is not finite is written as NaN. The options are `heatmap`'s.
    """
    matrix = np.asarray(values, dtype=complex)
    if matrix.ndim != 2:
        raise ValueError(f"values must be a matrix, got shape {matrix.shape}")
    sizes = np.abs(matrix)
    image = heatmap(ax, sizes, **options)
    ax.set_aspect("equal")
    bright = np.ma.filled(image.norm(sizes), 1) > 0.6
    ink = np.where(bright | ~np.isfinite(sizes), "black", "white")

    has_phase = np.isfinite(sizes) & (sizes > 0)
    for row, column in np.argwhere(~has_phase):
        label = "0" if sizes[row, column] == 0 else "NaN"
        ax.text(column, row, label, ha="center", va="center", color=ink[row, column], fontsize=8)
    if has_phase.any():
        rows, columns = np.nonzero(has_phase)
        phases = np.angle(matrix[has_phase])
        arrow: dict[str, Any] = {"units": "x", "scale": 1 / 0.7, "width": 0.06, "headwidth": 4}
        ax.quiver(
            columns,
            rows,
            np.cos(phases),
            np.sin(phases),
            color=ink[has_phase],
            pivot="mid",
            **arrow,
        )
    return image
