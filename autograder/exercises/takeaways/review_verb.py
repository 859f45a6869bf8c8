from autograder.checks.kinds import Option

from .shared import question

VERB = question(
    id="review-verb",
    title="What the verb sees",
    name="verb_weights",
    contract='In "dog bites man", with no position encoding, "bites" gives a weight of about '
    '0.32 to "dog" and about 0.32 to "man". Which statement is *exactly* true?',
    hints=[
        "What goes into the score between two words, when there is no position encoding?",
        'Would "bites" still weight the two nouns alike if one were replaced by "carrot"?',
    ],
    options=[
        Option(
            "The two weights are equal, as the verb cannot tell its subject from its object.",
            "It cannot tell their roles, but it can tell the words apart: they have different "
            "vectors. These two weights agree only after rounding.",
            "equal-weights",
        ),
        Option(
            'In "man bites dog", the two nouns exchange their weights.',
            "Then a weight would belong to a place in the sentence. It belongs to the word.",
            "weight-follows-place",
        ),
        Option(
            'The weight from "bites" to "dog" equals that from "dog" to "bites".',
            "Even when the scores are symmetric, each row of the softmax has its own total.",
            "symmetric-weights",
        ),
        Option(
            'In "man bites dog", each noun keeps the weight that it had.',
            "Yes. A weight follows its word, so the verb's output is the same in both sentences.",
        ),
    ],
)
