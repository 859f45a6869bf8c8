"""Complex-valued encodings and attention."""

from .encodings import rope, sinusoidal

__all__ = ["rope", "sinusoidal"]
