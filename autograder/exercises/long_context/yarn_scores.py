import numpy as np

import posenc_lib
from autograder.checks.kinds import Mistake, Value

LENGTH_FOR_FACTOR = "You put in the new length for s, which is the ratio of the two lengths."

YARN_SCORES = Value(
    id="yarn-scores",
    title="YaRN's sharper scores",
    name="score_growth",
    points=1,
    minutes=3,
    contract="""YaRN stretches a context from 4,096 to 65,536 tokens. By what number does its
        attention factor multiply each score? Give at least two decimals.""",
    hints=[
        "First find s, and then the attention factor. `np.log` is the natural logarithm.",
        "A score is a dot product of two vectors. How many of them does RoPE multiply?",
    ],
    solution=posenc_lib.yarn_attention_factor(16) ** 2,
    mistakes=[
        Mistake(
            "not-squared",
            "That is the factor on each turned vector. A score is made from two of them.",
            posenc_lib.yarn_attention_factor(16),
        ),
        Mistake(
            "common-logarithm",
            "You used the logarithm to base 10, and ln is the natural one.",
            (1 + 0.1 * np.log10(16)) ** 2,
        ),
        Mistake(
            "length-for-factor",
            LENGTH_FOR_FACTOR,
            posenc_lib.yarn_attention_factor(65536) ** 2,
        ),
        Mistake("length-for-factor", LENGTH_FOR_FACTOR, posenc_lib.yarn_attention_factor(65536)),
        Mistake(
            "doubled",
            "Both vectors are scaled, but a dot product multiplies their two factors. It does "
            "not add them.",
            2 * posenc_lib.yarn_attention_factor(16),
        ),
        Mistake(
            "binary-logarithm",
            "You used the logarithm to base 2, and ln is the natural one.",
            (1 + 0.1 * np.log2(16)) ** 2,
        ),
    ],
    atol=0.01,  # admits squaring a factor that was first rounded to two decimals
)
