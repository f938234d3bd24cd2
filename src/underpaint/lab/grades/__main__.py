"""Make the two networks in models/grade."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tqdm import tqdm

from underpaint.errors import UnderpaintError
from underpaint.lab.faces import data as labelled
from underpaint.lab.faces.export import write_onnx
from underpaint.lab.grades import data, training
from underpaint.lab.grades.scenes import BACKBONE, SceneNetwork
from underpaint.lab.nets import hub
from underpaint.media.atomic import atomic

HELD_OUT = 10  # one photo in this many is only scored


def grade(photos: Path, output: Path, examples: int, steps: int, seed: int) -> None:
    """Train the grade network, write it as weights.npz is, and print its held-out scores."""
    if min(examples - 1, steps) < 1:
        raise UnderpaintError("training needs at least two examples and one step")
    pictures, rng = data.load(photos), np.random.default_rng(seed)
    torch.manual_seed(seed)
    with atomic(output) as draft, draft.open("wb") as file:
        held_out = data.examples(pictures[::HELD_OUT], examples // 40 + 1, rng)
        seen = data.examples([x for n, x in enumerate(pictures) if n % HELD_OUT], examples, rng)
        network = training.GradeNetwork(seen.summaries)
        for loss in (bar := tqdm(training.train(network, seen, steps), total=steps, disable=None)):
            bar.set_postfix(loss=loss, refresh=False)
        halves = {name: x.astype(np.float16) for name, x in network.arrays().items()}
        np.savez(file, allow_pickle=False, **halves)
    for name, distance in training.score(network, held_out).items():
        print(f"{name}: {distance:.2f}")


def scene(photos: Path, labels: Path, output: Path) -> None:
    """Fit the scene network's read-outs, and write it as scene.onnx is."""
    if len(found := labelled.load(photos, labels)) < 2:
        raise UnderpaintError(f"{photos}: fitting needs at least two photos")
    network = SceneNetwork(load_file(hub.download(BACKBONE, "model.safetensors")))
    network.fit((x.pixels, float(x.faces[:, 3].max(initial=0)) / len(x.pixels)) for x in found)
    write_onnx(network, output)


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    parsers = [commands.add_parser(run.__name__, help=run.__doc__) for run in (grade, scene)]
    for each, run in zip(parsers, (grade, scene), strict=True):
        each.add_argument("photos", type=Path, help="a folder of ordinary colour photos")
        each.add_argument("-o", "--output", type=Path, required=True)
        each.set_defaults(run=run)
    parsers[0].add_argument("--examples", type=int, default=80_000)
    parsers[0].add_argument("--steps", type=int, default=12_000)
    parsers[0].add_argument("--seed", type=int, default=0)
    parsers[1].add_argument("labels", type=Path, help="JSON, as models/faces/README.md describes")
    arguments = vars(parser.parse_args(words))
    try:
        arguments.pop("run")(**arguments)
    except (UnderpaintError, OSError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
