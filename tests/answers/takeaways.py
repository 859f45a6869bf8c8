import numpy as np

RIGHT = {
    "review-shuffle": ["b"],
    "review-verb": ["d"],
    "review-step": ["a"],
    "review-shift": ["c"],
    "review-concatenate": ["d"],
    "review-scale": ["a"],
    "review-table-end": ["c"],
    "review-table-cost": [np.broadcast_to(np.float32(0), (32768, 4096)).nbytes / 1024 / 1024],
    "review-offset": ["b"],
    "review-what-turns": ["a"],
    "review-every-layer": ["d"],
    "review-extrapolation": ["c"],
}
