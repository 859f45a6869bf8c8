"""Complex-valued encodings and attention."""
