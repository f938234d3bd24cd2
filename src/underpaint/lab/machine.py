"""The hardware that a run uses."""

import os
from dataclasses import dataclass
from typing import Literal

import torch
lazy from lightning_fabric import Fabric
lazy from lightning_fabric.plugins.environments.lightning import LightningEnvironment

from underpaint.errors import UnderpaintError

GPU_WORKERS = 4


@dataclass(frozen=True)
class Machine:
    """Where a run goes. Any of this may change when the run resumes."""

    accelerator: str = "auto"
    """auto, cpu or cuda."""
    devices: int = 1
    """GPUs, or CPU processes, on each node."""
    nodes: int = 1
    precision: Literal["auto", "bf16-mixed", "32-true"] = "auto"
    """auto is bf16 where the hardware has it."""
    workers: int | None = None
    """Processes that read pictures ahead, for each device. None is up to 4 for a GPU, else 0."""
    save_every: int = 500
    """Steps between checkpoints and sample sheets."""

    def __post_init__(self) -> None:
        if self.accelerator not in ("auto", "cpu", "cuda"):
            raise UnderpaintError(f"--accelerator {self.accelerator}: choose auto, cpu or cuda")
        if min(self.devices, self.nodes, self.save_every) < 1 or (self.workers or 0) < 0:
            raise UnderpaintError(
                "devices, nodes and save-every must be at least 1, and workers at least 0"
            )

    @property
    def uses_cuda(self) -> bool:
        return (
            torch.cuda.is_available() if self.accelerator == "auto" else self.accelerator == "cuda"
        )

    @property
    def uses_bf16(self) -> bool:
        if self.precision != "auto":
            return self.precision == "bf16-mixed"
        if self.uses_cuda:
            return torch.cuda.is_bf16_supported(including_emulation=False)
        return cpu_has_bf16()

    @property
    def loader_workers(self) -> int:
        """On a CPU, workers would only take cores from the training itself."""
        if self.workers is not None:
            return self.workers
        cores = os.process_cpu_count() or 1
        return min(GPU_WORKERS, cores // self.devices) if self.uses_cuda else 0

    def launch(self, batch: int) -> Fabric:
        """Start a process for each device. Raises UnderpaintError first if that cannot work."""
        if self.uses_cuda:
            if (found := torch.cuda.device_count()) < self.devices:
                raise UnderpaintError(
                    f"this run needs {self.devices} CUDA GPU{'s' * (self.devices > 1)}, "
                    f"and this torch finds {found or 'none'}"
                )
            if self.uses_bf16 and not torch.cuda.is_bf16_supported():
                raise UnderpaintError("this GPU has no bf16; use --precision 32-true")
        if batch % (count := self.devices * self.nodes):
            raise UnderpaintError(f"a batch of {batch} cannot be shared by {count} devices")
        # Fabric's mixed precision would cast the whole batch, coordinates and targets included.
        # So it stays at float32, and the loop turns autocast on itself.
        accelerator = "cuda" if self.uses_cuda else "cpu"
        fabric = Fabric(accelerator=accelerator, devices=self.devices, num_nodes=self.nodes)
        cluster = getattr(fabric.strategy, "cluster_environment", None)
        is_unmanaged = cluster is None or isinstance(cluster, LightningEnvironment)
        if self.nodes > 1 and is_unmanaged and "MASTER_PORT" not in os.environ:
            raise UnderpaintError(
                "--nodes needs torchrun, SLURM, or MASTER_ADDR, MASTER_PORT and NODE_RANK"
            )
        fabric.launch()
        return fabric


def cpu_has_bf16() -> bool:
    return torch.cpu._is_avx512_bf16_supported()
