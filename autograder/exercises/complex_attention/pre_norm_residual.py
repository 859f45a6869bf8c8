from autograder.checks.kinds import Choice, Option

PRE_NORM = Choice(
    id="pre-norm-residual",
    title="One residual too many",
    name="silent_layer",
    points=1,
    minutes=4,
    contract="""You write a pre-norm block as `n = norm(x)` and then `x + attn(n, n, n)`, but
        leave `attn` at its default, `residual_norm=True`. Suppose that attention has nothing to
        add, so that $f$ is 0. The norms are untrained, so they only whiten. What does your
        block return?""",
    hints=[
        "Write out what `attn(n, n, n)` returns by default. Which input is its residual?",
        "Put f = 0 into that. Normalising a token that is already normalised changes next to "
        "nothing. Then remember your own `x +`.",
    ],
    options=[
        Option(
            "`x`",
            "That is what a pre-norm block should return, and does with `residual_norm=False`. "
            "By default, `attn` returns more than f.",
            "inner-residual-forgotten",
        ),
        Option(
            "`norm(x)`",
            "That is what `attn` itself returns. Your block then adds something to it.",
            "outer-residual-forgotten",
        ),
        Option(
            "`x + norm(x)`",
            "Yes. `attn` returns norm(n + 0), which is n again, so even a silent layer changes x. "
            "This is why `ViTLayer` sets `residual_norm=False`.",
        ),
        Option(
            "`2 * x`",
            "There are two residuals, but `attn` never sees x. It adds back what it was given.",
            "residual-of-raw-input",
        ),
    ],
)
