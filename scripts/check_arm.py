"""Check that Underpaint runs on 64-bit ARM and agrees with x86, under emulation.

Run it on x86 Debian with qemu-user installed, in the environment that scripts/test sets up:

    .venv/bin/python scripts/check_arm.py [--cache DIR]

It unpacks Debian unstable's arm64 Python and the pinned aarch64 wheels, with apt and pip as they
are set up, and installs nothing. Then it runs every shipped ONNX graph and paints a small picture
in each way, on both processors. It exits with 1 if any result differs by more than its limit.
"""

import argparse
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from underpaint import Stylizer, restore
from underpaint.engines.openvino import Graph, core
from underpaint.models.folder import SHIPPED
from underpaint.models.model import Model

ROOT = Path(__file__).resolve().parent.parent
PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
SIDE = 64
BRUSHWORK = {"stroke": 2}  # a quarter of the work
# RMS differences: in levels of 255 for pixels, and in per cent of the RMS value for numbers.
LIMIT = 1.0
# The least change makes brushwork choose other patches. So its limit is this many times the
# difference, on x86, to the painting of a photo with a few lowest bits flipped.
BRUSHWORK_LIMIT = 1.25
# The graph whose last output is each vector input, in the same folder or the shipped art model's.
MAKERS = {"measures": "measure", "code": "describe", "brush": "survey", "found": "decrypt"}


def graphs() -> dict[str, Path]:
    """Every shipped graph, by its path in the repository."""
    paths = [*(ROOT / "src/underpaint/models").rglob("*.onnx"), *(ROOT / "models").rglob("*.onnx")]
    return {path.relative_to(ROOT).as_posix(): path for path in sorted(paths)}


def example(name: str, size: tuple[int, int]) -> np.ndarray:
    with Image.open(ROOT / "examples" / f"{name}.jpg") as image:
        return np.array(image.resize(size, Image.Resampling.LANCZOS))


def pair() -> tuple[np.ndarray, np.ndarray]:
    """A photo with a face, and a style."""
    return example("astronaut", (144, 128)), example("starry_night", (96, 96))


def inputs_of(path: Path) -> list[np.ndarray]:
    """Realistic inputs for a graph: example pictures, and the vectors that other graphs give."""
    inputs = []
    for port in core().read_model(path).inputs:
        name, shape = port.any_name, port.partial_shape
        size = (SIDE, SIDE) if shape.is_dynamic else tuple(shape.to_shape())[2:0:-1]
        if name in MAKERS:
            maker = path.with_stem(MAKERS[name])
            maker = maker if maker.exists() else SHIPPED / "art" / maker.name
            inputs.append(Graph(maker, exact=True)(*inputs_of(maker))[-1])
        elif name in ("pixels", "painting"):
            is_style = path.stem == "measure" or name == "painting"
            inputs.append(example("starry_night" if is_style else "astronaut", size)[None])
        else:
            least = {"weight": 255, "noise": 0}[name]
            inputs.append(np.random.default_rng(0).integers(least, 256, (1, *size[::-1]), np.uint8))
    return inputs


def results(inputs: dict[str, np.ndarray], exact: bool) -> dict[str, np.ndarray]:
    """What each graph and each way to paint gives here. Unless `exact`, as users get it."""
    core()
    found = {}
    for name, path in graphs().items():
        print(f"  {name}", file=sys.stderr, flush=True)
        given = [array for key, array in inputs.items() if key.startswith(f"{name} ")]
        graph = Graph(path, exact, any_size=path.stem == "measure")  # as a model does on ARM
        found |= {f"{name} output {i}": output for i, output in enumerate(graph(*given))}
    photo, style = pair()
    ways = {
        "brushwork": BRUSHWORK,
        "fast method": {"model": Model(SHIPPED / "art", exact, any_size=True)},
        "photo mode": {"mode": "photo"},
        "photo mode, palette 1": {"model": Model(SHIPPED / "photo", exact), "palette": 1},
    }
    for name, options in ways.items():
        print(f"  {name}", file=sys.stderr, flush=True)
        found[name] = Stylizer(style, **options).paint(photo)
    found["restored from a reversible painting"] = np.array(
        restore(Stylizer(style, mode="photo", reversible=True)(photo))
    )
    return found


def unpack_python(folder: Path) -> None:
    """Unpack arm64 Python and its libraries into `folder`, from this machine's Debian mirror."""
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirror = subprocess.check_output(query, text=True).split()[0]
    with tempfile.TemporaryDirectory() as name:
        state = Path(name)
        (state / "sources.list").write_text(f"deb {mirror} unstable main\n")
        for part in ("lists/partial", "archives/partial"):
            (state / part).mkdir(parents=True)
        settings = {
            "Dir::State::Lists": state / "lists",
            "Dir::State::status": "/dev/null",
            "Dir::Cache": state,
            "Dir::Etc::SourceList": state / "sources.list",
            "Dir::Etc::SourceParts": "/dev/null",
            "APT::Architecture": "arm64",
            "APT::Architectures": "arm64",
            "APT::Install-Recommends": "false",
        }
        state.chmod(0o755)  # apt downloads as a user of its own
        apt = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "--download-only", PYTHON, "libstdc++6"], check=True)
        for package in state.glob("archives/*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, state / "root"], check=True)
        (state / "root/lib").symlink_to("usr/lib")
        (state / "root").move(folder)


def unpack_wheels(folder: Path) -> None:
    """Install the pinned aarch64 wheels of Underpaint's dependencies into `folder`."""
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    platforms = [f"--platform=manylinux_2_{glibc}_aarch64" for glibc in range(17, 36)]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:", *platforms]
    subprocess.run([*pip, "-c", ROOT / "requirements.lock", "--target", folder, *needs], check=True)


def on_arm(cache: Path, inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Run `results` under qemu."""
    cache.mkdir(parents=True, exist_ok=True)
    for unpack, folder in ((unpack_python, cache / "root"), (unpack_wheels, cache / "wheels")):
        if not folder.exists():
            unpack(folder)
    np.savez(cache / "inputs.npz", **inputs)
    search = f"PYTHONPATH={ROOT / 'src'}:{cache / 'wheels'}"
    # A Neoverse N1 has float16 arithmetic, as Apple's chips do, so OpenVINO would choose that.
    qemu = ["qemu-aarch64", "-cpu", "neoverse-n1", "-L", cache / "root", "-E", search]
    python = cache / "root/usr/bin" / PYTHON
    subprocess.run([*qemu, python, __file__, "--emulated", "--cache", cache], check=True)
    return dict(np.load(cache / "results.npz"))


def difference(x86: np.ndarray, arm: np.ndarray) -> float:
    """The RMS difference, in the units of `LIMIT`."""
    rms = np.sqrt(np.mean((x86.astype(float) - arm) ** 2))
    return rms if x86.dtype == np.uint8 else 100 * rms / np.sqrt(np.mean(x86.astype(float) ** 2))


def compare(cache: Path) -> bool:
    """Print how far each result on ARM is from x86's in float32. True if all are within limits."""
    inputs = {
        f"{name} {i}": array
        for name, path in graphs().items()
        for i, array in enumerate(inputs_of(path))
    }
    print("x86", file=sys.stderr)
    x86 = results(inputs, exact=True)
    print("ARM", file=sys.stderr)
    arm, (photo, style), verdicts = on_arm(cache, inputs), pair(), Counter()
    flips = np.random.default_rng(0).random(photo.shape) < 0.002
    nudged = Stylizer(style, **BRUSHWORK).paint(photo ^ flips)
    limits = {"brushwork": BRUSHWORK_LIMIT * difference(x86["brushwork"], nudged)}
    for name, expected in x86.items():
        apart, limit = difference(expected, arm[name]), limits.get(name, LIMIT)
        verdict = "ok" if apart <= limit else "DIFFERS"
        if "frame.onnx" in name:  # ARM paints frames in floats, and never with the 8-bit graph
            verdict = "unused"
        unit = "levels" if expected.dtype == np.uint8 else "%"
        print(f"{verdict:8}{apart:8.4f} of {limit:4.1f} {unit:7}{name}")
        verdicts[verdict] += 1
    print(f"{verdicts['ok']} passed, {verdicts['DIFFERS']} failed, {verdicts['unused']} unused")
    return not verdicts["DIFFERS"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the downloads")
    parser.add_argument("--emulated", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.emulated:
        found = results(dict(np.load(arguments.cache / "inputs.npz")), exact=False)
        np.savez(arguments.cache / "results.npz", **found)
        return
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not compare((arguments.cache or Path(scratch)).resolve()))


if __name__ == "__main__":
    main()
