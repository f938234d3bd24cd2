"""Reading a state dict that `torch.save` wrote, without running any code from the file."""

import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import torch
from torch import Tensor

from underpaint.errors import UnderpaintError, blame

DAMAGED = (RuntimeError, EOFError, LookupError, ValueError, TypeError, AttributeError)
OLD_MAGIC = 0x1950A86A20F9469CFC6C


def read_state_dict(path: Path) -> dict[str, Tensor]:
    """Tensors by name, on the CPU. Raises UnderpaintError for a file that holds anything else."""
    try:
        with blame(path, "not a checkpoint", *DAMAGED), path.open("rb") as file:
            is_zip = zipfile.is_zipfile(path)
            weights = torch.load(file, "cpu", weights_only=True) if is_zip else _read_old(file)
    except pickle.UnpicklingError as error:
        raise UnderpaintError(f"{path}: not a checkpoint of weights alone") from error
    if not isinstance(weights, dict) or not all(
        isinstance(name, str) and isinstance(x, Tensor) for name, x in weights.items()
    ):
        raise UnderpaintError(f"{path}: not a checkpoint of named weights")
    return weights


def _read_old(file: BinaryIO) -> object:
    """The format from before torch 1.6, which torch itself now reads only by running its code.

    It is five pickles (a magic number, a version, the system, the object, the keys of its
    storages), and then each storage as a 64-bit count and that many values.
    """
    storages: dict[str, Tensor] = {}
    room = file.seek(0, 2)
    file.seek(0)

    def view(storage: Tensor, offset: int, shape: Any, strides: Any, *_: object) -> Tensor:
        return storage.as_strided(shape, strides, storage.storage_offset() + offset)

    allowed = {
        "collections.OrderedDict": OrderedDict,
        "torch._utils._rebuild_tensor": view,
        "torch._utils._rebuild_tensor_v2": view,
        "torch.FloatStorage": None,
        "torch.cuda.FloatStorage": None,
    }

    class Restricted(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if f"{module}.{name}" not in allowed:
                raise pickle.UnpicklingError(f"{module}.{name} is not a float32 weight")
            return allowed[f"{module}.{name}"]

        def persistent_load(self, reference: Any) -> Tensor:
            nonlocal room
            _, _, key, _, count, part = reference
            if key not in storages:
                if (room := room - 4 * count) < 0:
                    raise ValueError("it is cut short")
                storages[key] = torch.zeros(count)
            return storages[key][part[1] if part else 0 :]

    pickles = (Restricted(file, encoding="latin-1").load() for _ in range(5))
    if next(pickles) != OLD_MAGIC:
        raise ValueError("torch did not write it")
    _, _, weights, keys = pickles
    for key in keys:
        count = len(storages[key])
        storages[key].numpy()[:] = np.frombuffer(file.read(8 + 4 * count), "<f4", count, 8)
    return weights
