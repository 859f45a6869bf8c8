"""Two arrays side by side, with where they differ."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .style import figure, heatmap


def difference(expected: ArrayLike, yours: ArrayLike) -> Figure:
    """Expected, yours and their difference. Leading axes are stacked as rows."""
    wanted, given = np.atleast_1d(expected), np.atleast_1d(yours)
    xlabel, ylabel = "column", "row" if wanted.ndim <= 2 else "rows, stacked"
    shape = wanted.shape
    if np.iscomplexobj(wanted) or np.iscomplexobj(given):
        wanted, given = (np.concatenate([z.real, z.imag], axis=-1) for z in (wanted, given))
        xlabel = "real parts, then imaginary"
    wanted, given = (a.astype(float).reshape(-1, a.shape[-1]) for a in (wanted, given))
    with np.errstate(all="ignore"):
        gap = np.where(given == wanted, 0, given - wanted).clip(-1e300, 1e300)

    title = f"An array of shape {shape}: white on the right is where you agree"
    title += "" if np.isfinite(gap).all() else ", and grey is NaN"
    # A learner is waiting for this, so it has fixed margins, few ticks and no colour bars.
    fig, axes = figure(title, 1, 3, size=(8, 2.6))
    fig.set_layout_engine(None)
    fig.subplots_adjust(left=0.07, right=0.98, bottom=0.19, top=0.71, wspace=0.08)
    panels = [("expected", wanted, wanted), ("yours", given, wanted), ("difference", gap, gap)]
    for ax, (name, values, scale) in zip(axes, panels, strict=True):
        peak = np.abs(scale[np.isfinite(scale)]).max(initial=0) or 1.0
        heatmap(ax, values, xlabel=xlabel, ylabel="", limits=(-peak, peak))
        ax.set_title(f"{name}\nblue −{peak:.2g} to red {peak:.2g}", y=1)
        ax.set(xticks=sorted({0, wanted.shape[1] - 1}), yticks=[])
    axes[0].set(ylabel=ylabel, yticks=sorted({0, len(wanted) - 1}))
    return fig
