from autograder.checks.kinds import Mistake, Value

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
