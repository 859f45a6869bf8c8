from autograder.checks.kinds import Option

from .shared import question

CONCATENATE = question(
    id="review-concatenate",
    title="Add or concatenate?",
    name="concatenation_cost",
    contract="A model adds a 512-wide encoding to 512-wide tokens. You concatenate them instead, "
    "and widen the model to fit. What happens to the size of each square projection matrix?",
    hints=[
        "How wide is a token after concatenation?",
        "A square projection takes that width in, and gives that width out.",
    ],
    options=[
        Option(
            "It stays the same, as sinusoids have no parameters.",
            "The encoding has none, but every matrix that reads it now has more to read.",
            "free-width",
        ),
        Option(
            "It doubles.",
            "The width doubles, and a square matrix grows in both its rows and its columns.",
            "one-side-only",
        ),
        Option(
            "It grows by 512 parameters.",
            "A new input channel needs a weight to every output, and not just one weight.",
            "one-weight-per-channel",
        ),
        Option(
            "It grows fourfold.",
            "Yes. Adding costs no width, and its price is that token and position share channels.",
        ),
    ],
)
