import math

import numpy as np

import posenc_lib


def relative_by_dictionary(scores):
    first_seen = {}
    return all(
        abs(first_seen.setdefault(n - m, score) - score) < 1e-4
        for (m, n), score in np.ndenumerate(scores)
    )


def relative_by_diagonals(scores):
    spreads = [np.diag(scores, k).std() for k in range(1 - len(scores), len(scores))]
    return np.max(spreads) < 1e-8


def relative_at_the_widest_tolerance(scores):
    return np.abs(scores[1:, 1:] - scores[:-1, :-1]).max() < 0.01


def alibi_by_loops(slopes, length):
    steps = range(length)
    return [[[-s * (m - n) if n <= m else -math.inf for n in steps] for m in steps] for s in slopes]


def alibi_with_the_mask(slopes, length):
    bias = np.multiply.outer(-slopes, np.subtract.outer(range(length), range(length)))
    bias[:, posenc_lib.causal_mask(length)] = -np.inf
    return bias


def accuracy_by_counting(guesses, tokens, training_length):
    marks = [
        guess[p] == row[p - 1]
        for guess, row in zip(guesses, tokens, strict=True)
        for p in range(training_length, len(row))
    ]
    return sum(marks) / len(marks)


RIGHT = {
    "is-relative": [
        relative_by_dictionary,
        relative_by_diagonals,
        relative_at_the_widest_tolerance,
    ],
    "alibi-bias": [alibi_by_loops, alibi_with_the_mask],
    "accuracy-beyond": [
        accuracy_by_counting,
        lambda guesses, tokens, n: (guesses == np.roll(tokens, 1, axis=1))[:, n:].mean(),
    ],
    "choose-for-length": ["d"],
    "choose-for-direction": ["b"],
}
