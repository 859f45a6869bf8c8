"""22.9: a review. Each wrong option is a belief that a learner might well hold."""

from functools import partial

from autograder.checks.kinds import Choice, Mistake, Option, Value

question = partial(Choice, points=1, minutes=2)

SHUFFLE = question(
    id="review-shuffle",
    title="Shuffle the words",
    name="after_shuffle",
    contract="A self-attention layer has no position encoding and no mask. You shuffle the rows "
    "of its input. What happens to its output?",
    hints=[
        "Follow one word. Its output is a weighted sum over all the words. Do its weights, or "
        "the things that it sums, depend on where anything is?",
        "Each word gets the same output vector as before. In which row do you find it?",
    ],
    options=[
        Option(
            "Nothing: it is the same array, row for row.",
            "That would be invariance, which you get only after pooling the rows. Each output "
            "row belongs to one word, and goes where that word goes.",
            "invariant",
        ),
        Option(
            "Its rows are shuffled in the same way.",
            "Yes. This is permutation equivariance: each word's output is the same wherever the "
            "word stands.",
        ),
        Option(
            "Its rows take new values, as each word has new neighbours.",
            "Attention has no notion of a neighbour. A score is made from two vectors, and not "
            "from their row numbers.",
            "neighbours-matter",
        ),
        Option(
            "It depends on whether the layer has been trained.",
            "Training changes the projections, but every row still goes through the same ones. "
            "No choice of weights can reveal the order.",
            "training-gives-order",
        ),
    ],
)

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

STEP = question(
    id="review-step",
    title="One step along",
    name="step_size",
    contract="At an even width, how does the distance from PE(1000) to PE(1001) compare with "
    "the distance from PE(0) to PE(1)?",
    hints=[
        "Each pair of columns is a point on a circle. What does one step do to that point?",
        "The pair turns by its own fixed angle at every step. Does the length of that chord "
        "depend on where on the circle it starts?",
    ],
    options=[
        Option(
            "It is exactly the same.",
            "Yes. Every step turns each pair by the same angle, so it crosses the same chord.",
        ),
        Option(
            "It is smaller: far positions crowd together.",
            "The waves are slower in later columns, not at later positions. Each keeps its speed.",
            "crowding",
        ),
        Option(
            "It is larger: the angles have grown.",
            "The angles grow, but each step adds the same amount to them, on the same circles.",
            "growing-step",
        ),
        Option(
            "It could be either: a sine is steep in places and flat in others.",
            "That is true of one column. But where a sine is flat its cosine is steep, and the "
            "two together move at a constant speed.",
            "one-column",
        ),
    ],
)

SHIFT = question(
    id="review-shift",
    title="Five steps along",
    name="shift_by_five",
    contract="You want one operation that takes PE($p$) to PE($p + 5$) for every $p$, without "
    "being told $p$. Which one does it?",
    hints=[
        "Think of each pair of columns as the hand of a clock. What do five steps do to it?",
        "The angle-addition formulas give the new sine from the old sine and the old cosine.",
    ],
    options=[
        Option(
            "Add the fixed vector PE(5) − PE(0).",
            "That works from p = 0 only. The step has the same length everywhere, but not the "
            "same direction.",
            "adds-a-vector",
        ),
        Option(
            "Multiply each column by a fixed number of its own.",
            "A sine that is 0 would stay 0 for ever. The new sine needs the old cosine too.",
            "scales-columns",
        ),
        Option(
            "Multiply by a fixed block-diagonal matrix.",
            "Yes: one 2 × 2 rotation for each pair. So a linear layer can express 'five along'.",
        ),
        Option(
            "None does, because sine and cosine are not linear.",
            "They are not linear in p. But sin(a + b) is linear in sin a and cos a, and those "
            "are what the encoding holds.",
            "not-linear",
        ),
    ],
)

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

SCALE = question(
    id="review-scale",
    title="Which is louder?",
    name="louder",
    contract="At $d = 512$, your token embeddings have entries of about ±0.02. You add the "
    "sinusoidal encoding as it is. Which two sums are most alike?",
    hints=[
        "Compare lengths. Each sine and cosine pair adds exactly 1 to the squared length.",
        "The encoding has length √(d/2), and a token about 0.02 √d. Which dominates the sum?",
    ],
    options=[
        Option(
            "Two different words at the same position.",
            "Yes. The encoding is some 35 times longer than the token, and all but drowns it.",
        ),
        Option(
            "The same word at two distant positions.",
            "That needs the token to dominate the sum. Work out the length of each part.",
            "token-dominates",
        ),
        Option(
            "Neither: the encoding lies in [−1, 1], so the two parts are in balance.",
            "Entries up to 1 are enormous beside 0.02. A bound says nothing about balance.",
            "bounded-means-balanced",
        ),
    ],
)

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

TABLE_COST = Value(
    id="review-table-cost",
    title="The price of a table",
    name="table_megabytes",
    points=1,
    minutes=3,
    contract="""The size of a learned table for 32,768 positions at width 4,096, in float32.
        A number of megabytes, where a megabyte is 2 ** 20 bytes.""",
    hints=[
        "There is one parameter for each position and each channel.",
        "A float32 takes 32 bits, and a byte holds 8.",
    ],
    solution=32768 * 4096 * 4 / 2**20,
    mistakes=[
        Mistake("one-byte-each", "That counts one byte a parameter. A float32 takes more.", 128),
        Mistake("two-bytes-each", "That is the size in float16, at two bytes a parameter.", 256),
        Mistake("eight-bytes-each", "That is the size in float64, NumPy's default.", 1024),
        Mistake("bits", "The 32 in float32 counts bits, not bytes.", 4096),
        Mistake("decimal-megabytes", "You divide by a million. Divide by `2 ** 20`.", 536.87),
        Mistake("parameters", "That is the number of parameters. Now find their size.", 2**27),
        Mistake("bytes", "That is the number of bytes. Convert it to megabytes.", 2**29),
        Mistake("kilobytes", "That is in kilobytes. A megabyte is 1,024 of them.", 2**19),
        Mistake("gigabytes", "That is in gigabytes, of `2 ** 30` bytes each.", 0.5),
    ],
    atol=0.5,
)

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

WHAT_TURNS = question(
    id="review-what-turns",
    title="What RoPE touches",
    name="rope_touches",
    contract="You put RoPE into an attention layer. What does it turn, and what does it learn?",
    hints=[
        "A turn cancels only when two turned vectors meet in a dot product. Which vectors do?",
        "The angle is the position times `base ** (-2i / d)`. Is any of that a parameter?",
    ],
    options=[
        Option(
            "It turns queries and keys, and learns nothing.",
            "Yes. Position reaches the scores, and the angles come from a formula.",
        ),
        Option(
            "It turns queries, keys and values, and learns nothing.",
            "Values are only summed, so nothing would undo their turn. The output would then "
            "depend on absolute position.",
            "values-too",
        ),
        Option(
            "It turns queries and keys, and learns one frequency for each pair.",
            "The frequencies are fixed by the base and the width. What the model learns is which "
            "content to put in which pair, and its projections do that.",
            "learned-frequencies",
        ),
        Option(
            "It turns the layer's input before the projections, and learns nothing.",
            "A projection mixes the pairs, so the turns would no longer cancel in the score.",
            "before-projections",
        ),
    ],
)

EVERY_LAYER = question(
    id="review-every-layer",
    title="Once, or in every layer?",
    name="why_every_layer",
    contract="An added encoding goes in once. Why does RoPE go into every layer?",
    hints=[
        "Follow each encoding to the output of the first layer. Is it still in the vectors?",
        "The output is a weighted sum of values. Which part of that does RoPE affect?",
    ],
    options=[
        Option(
            "Each layer turns the vectors a little further, until they reach the full angle.",
            "Every layer applies the full angle, to fresh queries and keys. Nothing builds up.",
            "angles-accumulate",
        ),
        Option(
            "Normalisation between the layers would undo the turn.",
            "The turned vectors never reach a normalisation. They are used for the scores, and "
            "then thrown away.",
            "normalisation",
        ),
        Option(
            "Each layer needs frequencies of its own.",
            "The same frequencies can serve every layer, and usually do.",
            "frequencies-per-layer",
        ),
        Option(
            "The turned vectors make the scores, and are not passed on.",
            "Yes. An added encoding travels on inside the tokens. RoPE shapes one layer's "
            "weights, and the next layer starts from vectors that are not turned.",
        ),
    ],
)

EXTRAPOLATION = question(
    id="review-extrapolation",
    title="Past the training length",
    name="longer_text",
    contract="A causal RoPE model was trained on 512 tokens. You give it 4,096. What does it meet "
    "that is new to it?",
    hints=[
        "What does a RoPE score depend on, apart from content?",
        "The last query sees every earlier key. How far back is the first of them?",
    ],
    options=[
        Option(
            "Nothing, as RoPE is relative and is defined at every position.",
            "Defined is not the same as trained. A longer text holds offsets that a short one "
            "cannot.",
            "defined-means-works",
        ),
        Option(
            "New scores between neighbours late in the text.",
            "Neighbours at 4,000 score just as they would at 40. That much does carry over.",
            "absolute-position",
        ),
        Option(
            "Keys at offsets that it never trained on.",
            "Yes. Nothing taught it to give those keys low scores, so they can steal the weight.",
        ),
        Option(
            "Longer queries and keys, as the angles grow.",
            "A rotation keeps every length, however large its angle.",
            "lengths-grow",
        ),
    ],
)

EXERCISES = [
    SHUFFLE,
    VERB,
    STEP,
    SHIFT,
    CONCATENATE,
    SCALE,
    TABLE_END,
    TABLE_COST,
    OFFSET,
    WHAT_TURNS,
    EVERY_LAYER,
    EXTRAPOLATION,
]
