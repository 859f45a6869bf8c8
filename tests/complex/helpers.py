from hypothesis import strategies as st

from posenc_lib import complex as cx

seeds = st.integers(0, 2**32 - 1)
SOFTMAXES = {"split": cx.CVSoftMax, "phase": cx.PhaseSoftMax, "magnitude": cx.MagSoftMax}
VARIANTS = [*SOFTMAXES, "real", "holographic"]


def normal(random, *shape):
    return random.normal(size=shape) + 1j * random.normal(size=shape)


def head(variant, **options):
    if variant == "holographic":
        return cx.HolographicAttention(1.5, **options)
    return cx.ScaledDotProductAttention(1.5, **_choose(variant), **options)


def multihead(variant, **options):
    return cx.MultiheadAttention(2, 6, 4, 5, seed=0, **_choose(variant), **options)


def transformer(**options):
    return cx.Transformer(6, 2, 2, 2, 7, **({"batch_first": True, "seed": 0} | options))


def _choose(variant):
    if variant in SOFTMAXES:
        return {"SoftMaxClass": SOFTMAXES[variant]}
    return {"softmax_on": "real"} if variant == "real" else {"attention": variant}
