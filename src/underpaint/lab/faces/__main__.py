"""Train, export and score the face detector."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from underpaint.errors import UnderpaintError
from underpaint.lab.faces import data, scoring, training
from underpaint.lab.faces.export import write_onnx
from underpaint.lab.faces.network import Detector
from underpaint.lab.nets import hub
from underpaint.media.atomic import atomic
from underpaint.render.faces import NETWORK, THRESHOLD


def train(photos: Path, labels: Path, output: Path, steps: int, seed: int) -> None:
    """Train on nine tenths of the photos, and write the weights as safetensors."""
    torch.manual_seed(seed)
    net = Detector()
    net.load_resnet18(load_file(hub.download("timm/resnet18.a1_in1k", "model.safetensors")))
    with atomic(output) as draft:
        losses = training.train(net, data.load(photos, labels, held_out=False), steps, seed)
        for loss in (bar := tqdm(losses, total=steps, disable=None)):
            bar.set_postfix(loss=loss, refresh=False)
        save_file({name: x.contiguous() for name, x in net.state_dict().items()}, draft)


def export(weights: Path, output: Path) -> None:
    """Write the ONNX file for those weights."""
    net = Detector()
    net.load_state_dict(load_file(weights))
    write_onnx(net, output)


def score(photos: Path, labels: Path, network: Path, threshold: float, every_photo: bool) -> None:
    """Print recall and false finds on the tenth of the photos that training leaves out."""
    chosen = data.load(photos, labels, held_out=None if every_photo else True)
    for name, (mean, count) in scoring.score(network, chosen, threshold).items():
        print(f"{name}: {mean:.2f} (of {count})")


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    parsers = [
        commands.add_parser(run.__name__, help=run.__doc__) for run in (train, export, score)
    ]
    for each, run in zip(parsers, (train, export, score), strict=True):
        each.set_defaults(run=run)
    trainer, exporter, scorer = parsers
    for each in (trainer, scorer):
        each.add_argument("photos", type=Path, help="a folder that holds only pictures")
        each.add_argument("labels", type=Path, help="JSON, as models/faces/README.md describes")
    exporter.add_argument("weights", type=Path)
    for each in (trainer, exporter):
        each.add_argument("-o", "--output", type=Path, required=True)
    trainer.add_argument("--steps", type=int, default=5200)
    trainer.add_argument("--seed", type=int, default=0)
    scorer.add_argument("--network", type=Path, default=NETWORK, help="default: the shipped one")
    scorer.add_argument("--threshold", type=float, default=THRESHOLD)
    scorer.add_argument("--every-photo", action="store_true", help="for a set not trained on")
    arguments = vars(parser.parse_args(words))
    try:
        arguments.pop("run")(**arguments)
    except (UnderpaintError, OSError, ValueError, SafetensorError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
