from autograder.checks.kinds import Option

from .shared import question

TABLE_END = question(
    id="review-table-end",
    title="The end of the table",
    name="spare_rows",
    contract="A learned table has 1,024 rows, but no training text was longer than 512 tokens. "
    "There was no weight decay. What does position 700 get?",
    hints=[
        "Does row 700 exist? Was it ever looked up in training?",
        "A row's gradient is the sum over the tokens that used that row.",
    ],
    options=[
        Option(
            "An error, as it is past the training length.",
            "The error comes at 1,024, where the rows end. Row 700 exists, so this failure is "
            "a silent one.",
            "error-at-training-length",
        ),
        Option(
            "A row that continues the pattern of the trained ones.",
            "Rows are separate parameters. Nothing ties row 700 to the rows before it.",
            "table-extrapolates",
        ),
        Option(
            "The random row that it started with.",
            "Yes. A row that is never looked up gets no gradient.",
        ),
        Option(
            "A row of zeros, as its gradient was always zero.",
            "A zero gradient leaves a row where it is. It does not send it to zero.",
            "zero-gradient-zero-row",
        ),
    ],
)
