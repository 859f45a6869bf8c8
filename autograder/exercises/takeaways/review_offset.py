from autograder.checks.kinds import Option

from .shared import question

OFFSET = question(
    id="review-offset",
    title="Which score is the same?",
    name="same_score",
    contract="With RoPE, a query at position 7 meets a key at position 4. Where else are the same "
    "two vectors sure to get the same score?",
    hints=[
        "The score depends on the angle between the two, and each turns with its position.",
        "Work out key position minus query position for each option, sign included.",
    ],
    options=[
        Option(
            "Query at 4, key at 7.",
            "The distance is the same, but the key is now after the query. The sign matters.",
            "distance-only",
        ),
        Option(
            "Query at 107, key at 104.",
            "Yes. Both turn by the same extra angle, and the dot product cannot see that.",
        ),
        Option(
            "Query at 14, key at 8.",
            "That keeps the ratio. Angles subtract, so it is the difference that counts.",
            "ratio",
        ),
        Option(
            "Anywhere, as turning keeps both lengths.",
            "A dot product depends on the angle between the vectors as well as their lengths.",
            "lengths-only",
        ),
    ],
)
