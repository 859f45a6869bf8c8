"""What every layer shares: it is called like a function, and its weights have dotted names."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array, real_array
from ._arguments import complex_array

Seed: TypeAlias = "int | np.random.Generator | None"  # quoted, so that np.random loads late


class Module:
    """A layer. Calling it runs `forward`, and its array attributes are its weights."""

    forward: Callable[..., Array]

    def __call__(self, *args: Any, **kwargs: Any) -> Array:
        return self.forward(*args, **kwargs)

    def named_modules(self, prefix: str = "") -> Iterator[tuple[str, Module]]:
        """This layer and every layer inside it, each with its dotted name."""
        yield prefix, self
        for name, value in vars(self).items():
            children = dict(enumerate(value)) if isinstance(value, list) else {"": value}
            for index, child in children.items():
                if isinstance(child, Module):
                    yield from child.named_modules(f"{prefix}.{name}.{index}".strip("."))

    def state_dict(self) -> dict[str, Array]:
        """A copy of every weight, under names such as "encoder.layers.0.ffn.norm.bias"."""
        return {name: getattr(*place).copy() for name, place in self._places().items()}

    def load_state_dict(self, state_dict: Mapping[str, ArrayLike]) -> None:
        """Replace every weight with a copy. If any name or shape is wrong, nothing changes."""
        places = self._places()
        if places.keys() != state_dict.keys():
            raise ValueError(
                f"state_dict does not fit this {type(self).__name__}: "
                f"missing {sorted(places.keys() - state_dict.keys())}, "
                f"unexpected {sorted(state_dict.keys() - places.keys())}"
            )
        loaded = {}
        for name, place in places.items():
            old = getattr(*place)
            new = (complex_array if np.iscomplexobj(old) else real_array)(name, state_dict[name])
            if new.shape != old.shape:
                raise ValueError(f"{name} has shape {new.shape}, but needs {old.shape}")
            loaded[name] = new.copy()
        for name, (module, attribute) in places.items():
            setattr(module, attribute, loaded[name])

    def _places(self) -> dict[str, tuple[Module, str]]:
        return {
            f"{path}.{attribute}".lstrip("."): (module, attribute)
            for path, module in self.named_modules()
            for attribute, value in vars(module).items()
            if isinstance(value, np.ndarray)
        }
