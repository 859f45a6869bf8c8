"""Models that put the encodings to work: a tiny trainable one, GPT-2's table and SmolLM2."""
