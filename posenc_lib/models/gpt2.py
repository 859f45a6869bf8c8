"""GPT-2's learned position table, read without the other 545 MB of the model."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import numpy as np
from tqdm.auto import tqdm

from .._arguments import Array
from .downloads import Checkpoint, Folder, announce

GPT2 = Checkpoint(
    "GPT-2's position table",
    "openai-community/gpt2",
    "607a30d783dfa663caf39e06633721c8d4cfcd7e",
    ["model.safetensors"],
)
_TENSOR = "wpe.weight"
_PIECE = 2**20  # bytes per range request


def position_table(folder: Folder | None = None, *, download: bool = True) -> Array:
    """GPT-2's table, float32 (1024, 768): row p is added to the token at position p.

    It comes from model.safetensors in `folder` if that is given, else from the cache, else from
    huggingface.co (3 MB). Raises `downloads.Unavailable` with advice if it cannot be had.
    """
    GPT2.check_usable()
    path = GPT2.in_folder(folder)[0] if folder is not None else _cached_table(download)
    return _read(path)


def _read(path: Path) -> Array:
    import ml_dtypes  # noqa: F401 (teaches NumPy bfloat16)
    from safetensors import safe_open

    with GPT2.reading(path), safe_open(path, "numpy") as tensors:
        # A model saved with its output layer puts "transformer." before each name.
        prefix = "" if _TENSOR in set(tensors.keys()) else "transformer."
        return tensors.get_tensor(prefix + _TENSOR).astype(np.float32)


def _cached_table(download: bool) -> Path:
    from huggingface_hub import HfFileSystem, constants
    from safetensors.numpy import save_file

    (file,) = GPT2.files
    path = GPT2.cached(file) or Path(constants.HF_ASSETS_CACHE, "posenc", "gpt2-wpe.safetensors")
    if not path.is_file():
        with GPT2.online(download):
            GPT2.size(file)  # fails at once without a network, where the next line would retry
            remote = f"{GPT2.repository}@{GPT2.revision}/{file}"
            with HfFileSystem().open(remote, cache_type="none") as stream:
                table = _download_table(stream)
            path.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=path.parent) as scratch:  # never cache half a file
                save_file({_TENSOR: table}, Path(scratch, file))
                Path(scratch, file).replace(path)
    return path


def _download_table(stream: BinaryIO) -> Array:
    """A safetensors file is 8 bytes of header length, a JSON header, then the tensors' bytes."""
    header_size = int.from_bytes(stream.read(8), "little")
    entry = json.loads(stream.read(header_size))[_TENSOR]
    start, stop = entry["data_offsets"]
    announce(GPT2.name, stop - start)
    stream.seek(8 + header_size + start)
    with tqdm.wrapattr(stream, "read", total=stop - start, desc=_TENSOR) as watched:
        pieces = [watched.read(min(_PIECE, stop - at)) for at in range(start, stop, _PIECE)]
    return np.frombuffer(b"".join(pieces), "<f4").reshape(entry["shape"])
