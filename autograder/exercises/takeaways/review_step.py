from autograder.checks.kinds import Option

from .shared import question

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
