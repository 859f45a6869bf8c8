"""Every case that complextorch computed."""

from posenc_lib import complex as cx
from tests.reference_data import arrays, assert_matches, cases

from .helpers import SOFTMAXES


def build(op, params, width, weights):
    params = dict(params)
    if variant := params.pop("variant", None):
        params["SoftMaxClass"] = SOFTMAXES[variant]
    if base := params.pop("rotary_base", None):
        params["rotary"] = cx.RotaryEmbedding(params.get("d_k") or width // params["nhead"], base)
    match op:
        case "softmax":
            return params["SoftMaxClass"]()
        case "sdpa":
            return cx.ScaledDotProductAttention(**params)
        case "holographic":
            return cx.HolographicAttention(**params)
        case "linear":
            return cx.Linear(width, len(weights["weight"]), bias="bias" in weights)
        case "activation":
            return {"gelu": cx.CGELU, "relu": cx.CReLU}[params["activation"]]()
        case "layer_norm":
            return cx.LayerNorm(**params, elementwise_affine=bool(weights))
        case "complex_rotary":
            return cx.RotaryEmbedding(width, params["base"])
        case "complex_sinusoidal":
            return cx.SinusoidalPositionalEncoding(width, params["base"])
        case "mha":
            return cx.MultiheadAttention(d_model=width, **params)
        case "encoder_layer":
            return cx.TransformerEncoderLayer(width, **params)
        case "decoder_layer":
            return cx.TransformerDecoderLayer(width, **params)
        case "transformer":
            return cx.Transformer(width, **params)
        case "vit_layer":
            return cx.ViTLayer(width, mlp_dim=len(weights["ffn.fc1.bias"]), **params)
    raise AssertionError(f"no layer for op {op!r}")


@cases("complex_attention.json")
def test_reference_case(case):
    inputs, weights = arrays(case["inputs"]), arrays(case.get("weights"))
    width = next(value for name, value in inputs.items() if "mask" not in name).shape[-1]
    data = [inputs.pop(name) for name in ("z", "x") if name in inputs]
    layer = build(case["op"], case["params"], width, weights)
    layer.load_state_dict(weights)
    if "offset" in case["params"]:
        inputs["offset"] = case["params"]["offset"]
    assert_matches(case, output=layer(*data, **inputs))
