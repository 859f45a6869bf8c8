"""The library against values computed by other packages."""

import numpy as np

import posenc_lib

from ..reference_data import arrays, assert_matches, cases


@cases("rope.json")
def test_rope(case):
    inputs = arrays(case["inputs"])
    output = posenc_lib.rope(inputs["x"], inputs["positions"][:, None, :], **case["params"])
    assert_matches(case, output=output)


@cases("sinusoidal.json")
def test_sinusoidal(case):
    params = case["params"]
    layout = {"interleaved": "interleaved", "concat": "half"}[params["variant"]]
    positions = case["inputs"]["positions"]
    output = posenc_lib.sinusoidal(positions, params["dim"], base=params["base"], layout=layout)
    assert_matches(case, output=output)


@cases("alibi.json")
def test_alibi(case):
    assert_matches(case, slopes=posenc_lib.alibi_slopes(case["params"]["num_heads"]))


@cases("attention_masks.json")
def test_attention_masks(case):
    params, inputs, weights = case["params"], arrays(case["inputs"]), arrays(case["weights"])
    n_heads = params["num_heads"]

    def batch_first(x):  # its own inverse
        return x if params["batch_first"] else x.swapaxes(0, 1)

    def heads(name, weight, bias):
        x = batch_first(inputs[name]) @ weight.T + bias
        return x.reshape(*x.shape[:2], n_heads, -1).swapaxes(1, 2)

    projections = (np.split(weights[name], 3) for name in ("in_proj_weight", "in_proj_bias"))
    q, k, v = map(heads, "qkv", *projections)
    shape = (*q.shape[:3], k.shape[2])
    attn_mask = inputs.get("attn_mask")
    if attn_mask is not None and attn_mask.ndim == 3:
        attn_mask = attn_mask.reshape(shape)
    mask = posenc_lib.combine_masks(attn_mask, inputs.get("key_padding_mask"), shape)

    mixed, attention = posenc_lib.attention(q, k, v, mask=mask, fully_masked=params["fully_masked"])
    joined = mixed.swapaxes(1, 2).reshape(shape[0], shape[2], -1)
    output = joined @ weights["out_proj.weight"].T + weights["out_proj.bias"]
    assert_matches(case, output=batch_first(output), attention=attention)
