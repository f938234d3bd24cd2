"""Engines run a model's graphs: OpenVINO on the processor, or torch on any of its devices."""

from typing import Any, Protocol

from numpy.typing import NDArray

type Array = NDArray[Any]
type Sides = tuple[int, ...]


class Engine(Protocol):
    """Runs the graphs of one model, by name. Threads may share it."""

    batch: int
    """The most samples that one `run` takes."""
    runs_integers: bool
    """Whether a graph in 8-bit integers is the faster way to paint here."""

    def run(self, graph: str, *inputs: Array) -> tuple[Array, ...]:
        """The graph's outputs. Every array has a batch axis, and pictures come first."""

    def prepare(self, graph: str, sides: Sides) -> None:
        """Do now any slow part of a first `run` on pictures of this height and width."""
