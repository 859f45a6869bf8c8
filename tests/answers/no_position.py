import math

import numpy as np

import posenc_lib


def softmax_by_recursion(scores):
    if scores.ndim > 1:
        return [softmax_by_recursion(row) for row in scores]
    powers = [math.exp(score - max(scores)) for score in scores]
    return [power / sum(powers) for power in powers]


def softmax_by_logarithms(scores):
    return np.exp(scores - np.logaddexp.reduce(scores, axis=-1)[..., None])


def softmax_in_float32(scores):
    scores = scores.astype(np.float32)
    scores -= scores.max(-1, keepdims=True)
    return np.exp(scores) / (np.exp(scores).sum(-1, keepdims=True) + 1e-9)


def softmax_by_differences(scores):
    return 1 / np.exp(scores[..., None, :] - scores[..., None]).sum(-1)


def weights_by_loops(q, k):
    scores = [[np.dot(query, key) / math.sqrt(len(key)) for key in k] for query in q]
    return softmax_by_recursion(np.array(scores))


def reorder_by_matrix(weights, order):
    shuffle = np.eye(len(order))[order]
    return shuffle @ weights @ shuffle.T


RIGHT = {
    "softmax": [
        softmax_by_recursion,
        softmax_by_logarithms,
        softmax_in_float32,
        softmax_by_differences,
    ],
    "attention-weights": [
        weights_by_loops,
        lambda q, k: posenc_lib.softmax(np.einsum("id,jd->ij", q * len(q.T) ** -0.5, k)),
    ],
    "reorder-weights": [
        reorder_by_matrix,
        lambda weights, order: [[weights[i][j] for j in order] for i in order],
    ],
    "sentence-vector": [
        lambda x: np.mean(weights_by_loops(x, x), axis=0) @ x,
        lambda x: sum(posenc_lib.attention(x, x, x)[0]) / len(x),
    ],
    "what-sees-order": ["c"],
}
