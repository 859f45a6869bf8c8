from autograder.checks.kinds import Choice, Option

HARMLESS_CHANGE = Choice(
    id="harmless-change",
    title="Predict the harmless one",
    name="harmless_change",
    points=1,
    minutes=3,
    contract="Which of these changes leaves a RoPE model's logits as they were, up to rounding?",
    hints=[
        "A score depends on position only through the angle (n - m) ω for each pair.",
        "For each option, ask whether it changes n - m, changes ω, or turns something that no dot "
        "product turns back.",
    ],
    options=[
        Option(
            "Halving every position",
            "Order is kept, but every offset is halved, so every angle between a query and a key "
            "changes.",
            "order-is-enough",
        ),
        Option(
            "Using base 10,000 in place of 100,000",
            "The first pair keeps its frequency of 1, but all the others turn faster than they "
            "did in training.",
            "base-is-free",
        ),
        Option(
            "Adding 1000 to every position",
            "Every offset stays as it was, and offsets are all that reach a score.",
        ),
        Option(
            "Turning the values as well as the queries and keys",
            "A value is only weighted and summed. Nothing turns it back, so the rotation reaches "
            "the output.",
            "values-cancel",
        ),
    ],
)
