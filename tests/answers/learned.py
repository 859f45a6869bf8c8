import numpy as np


def lookup_by_loop(table, positions):
    for p in positions:
        if p not in range(len(table)):
            raise ValueError(f"no row for position {p}")
    return [list(table[p]) for p in positions]


def lookup_by_one_hot(table, positions):
    one_hot = positions[:, None] == np.arange(len(table))
    assert one_hot.any(axis=1).all()
    return one_hot @ table


def lookup_leaving_the_end_to_numpy(table, positions):
    if min(positions) < 0:
        raise IndexError("negative position")
    return table[positions]


def cost_of_a_real_array(max_positions, d_model, bits):
    table = np.empty((max_positions, d_model), f"float{bits}")
    return [table.size, table.nbytes]


def gradient_row_by_row(positions, upstream, max_positions):
    return [upstream[positions == p].sum(axis=0) for p in range(max_positions)]


RIGHT = {
    "table-lookup": [lookup_by_loop, lookup_by_one_hot, lookup_leaving_the_end_to_numpy],
    "table-cost": [cost_of_a_real_array, lambda rows, d, bits: (rows * d, bits / 8 * d * rows)],
    "table-gradient": [
        gradient_row_by_row,
        lambda positions, upstream, rows: np.eye(rows)[positions].T @ upstream,
    ],
}
