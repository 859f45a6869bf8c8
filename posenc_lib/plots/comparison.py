"""Two arrays side by side, with where they differ."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .style import figure, heatmap


def difference(expected: ArrayLike, yours: ArrayLike) -> Figure:
    """Expected, yours and their difference. Leading axes are stacked as rows."""
    wanted, given = np.atleast_1d(expected), np.atleast_1d(yours)
    xlabel, ylabel = "column", "row" if wanted.ndim <= 2 else "row (leading axes stacked)"
    shape = wanted.shape
    if np.iscomplexobj(wanted) or np.iscomplexobj(given):
        wanted, given = (np.concatenate([z.real, z.imag], axis=-1) for z in (wanted, given))
        xlabel = "real parts, then imaginary"
    wanted, given = (a.astype(float).reshape(-1, a.shape[-1]) for a in (wanted, given))
    with np.errstate(all="ignore"):
        gap = np.where(given == wanted, 0, given - wanted).clip(-1e300, 1e300)

    def limits(values: np.ndarray) -> tuple[float, float]:
        peak = np.abs(values[np.isfinite(values)]).max(initial=0) or 1.0
        return -peak, peak

    title = f"An array of shape {shape}: white on the right is where you agree"
    title += "" if np.isfinite(gap).all() else ", and grey is NaN"
    fig, axes = figure(title, 1, 3, size=(8, 2.5), sharey=True)
    panels = [("expected", wanted, wanted), ("yours", given, wanted), ("difference", gap, gap)]
    for ax, (name, values, scale) in zip(axes, panels, strict=True):
        bar = None if name == "expected" else ""
        heatmap(
            ax, values, xlabel=xlabel, ylabel="", title=name, limits=limits(scale), colorbar=bar
        )
    axes[0].set_ylabel(ylabel)
    return fig
