from dataclasses import replace

from autograder.exercises.rope_function import ROPE_FUNCTION

ROPE = replace(
    ROPE_FUNCTION,
    remark="That is the whole of RoPE, as it runs in every layer of most open language models.",
)
