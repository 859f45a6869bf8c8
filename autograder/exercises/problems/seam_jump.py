import numpy as np
from numpy import ndarray

import posenc_lib
from autograder.checks.kinds import Mistake, Value


def _step(start: int, end: int) -> ndarray:
    here, there = posenc_lib.hybrid([start, end], posenc_lib.learned_table(512, 64))
    return there - here


def _step_from(position: int) -> float:
    return float(np.linalg.norm(_step(position, position + 1)))


def _last_row_to_waves_at(position: int) -> float:
    last_row = posenc_lib.learned_table(512, 64)[-1]
    return float(np.linalg.norm(posenc_lib.sinusoidal(position, 64) - last_row))


WRONG_WAVES = (
    "That is close, as every sinusoidal encoding is about that far from a small row. But the "
    "step is from position 511, the table's last row, to PE(512)."
)

SEAM_JUMP = Value(
    id="seam-jump",
    title="The jump at the seam",
    name="seam_jump",
    points=1,
    minutes=4,
    contract="""With the table above and base 10000: the Euclidean distance from the last learned
        encoding to the first sinusoidal one. A number, right to three decimals.""",
    hints=[
        "The table has 512 rows. Which position has the last of them?",
        "Encode that position and the next, subtract, and use `np.linalg.norm`.",
    ],
    solution=_step_from(511),
    mistakes=[
        Mistake(
            "both-learned",
            "That is the step from 510 to 511, and both of those are rows of the table.",
            _step_from(510),
        ),
        Mistake(
            "both-sinusoidal",
            "That is a step between two sinusoidal encodings. The table's rows are 0 to 511.",
            _step_from(512),
        ),
        Mistake("squared", "That is the square of the distance.", _step_from(511) ** 2),
        Mistake(
            "length-only",
            "That is √32, the length of a sinusoidal encoding, and a good guess. The table's row "
            "is small but not zero, so measure the distance from it.",
            np.sqrt(32),
        ),
        *(Mistake("wrong-position", WRONG_WAVES, _last_row_to_waves_at(p)) for p in (0, 511, 513)),
        Mistake("wrong-position", WRONG_WAVES, np.linalg.norm(_step(510, 512))),
        Mistake(
            "too-few-decimals",
            "That is right as far as it goes. Give three decimals, or the expression itself.",
            round(_step_from(511), 2),
        ),
        Mistake(
            "absolute-differences",
            "You add up the sizes of the differences. The Euclidean distance is the root of the "
            "sum of their squares.",
            np.abs(_step(511, 512)).sum(),
        ),
    ],
    atol=1e-3,  # the wrong positions are only 0.002 to 0.01 away
)
