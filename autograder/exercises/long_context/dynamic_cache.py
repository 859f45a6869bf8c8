from autograder.checks.kinds import Choice, Option

DYNAMIC_CACHE = Choice(
    id="dynamic-cache",
    title="Dynamic scaling meets the cache",
    name="dynamic_cache",
    points=1,
    minutes=3,
    contract="""A model generates one token at a time. Each call turns the new query and key with \
the dynamic NTK frequencies for the length so far, and caches the turned key. When does the newest \
token's output equal that of a plain run over all the tokens so far?""",
    hints=[
        "A plain run turns every key with the frequencies for the whole length. Which "
        "frequencies turned the keys in the cache?",
        "For which lengths are the frequencies the same from one call to the next?",
    ],
    options=[
        Option(
            "Always, since scores depend only on offsets",
            "The two rotations cancel down to an offset only if the query and the key were "
            "turned at the same frequencies.",
            "offsets-always-cancel",
        ),
        Option(
            "Never, since the frequencies change with every token",
            "Look at r for a sequence that is shorter than the training length.",
            "always-rescales",
        ),
        Option(
            "Only up to the training length",
            "After that the frequencies change with every token, and the cached keys go stale.",
        ),
        Option(
            "Up to `factor` times the training length",
            "The factor sets how fast r grows, not when it starts to.",
            "factor-is-a-threshold",
        ),
    ],
)
