"""The path that GPUs take, with torch on the processor in their place."""

from pathlib import Path

import pytest
from samples import MODELS, PAINTING, error, frames_of, load, photo, psnr, save, video

from underpaint import Model, Stylizer, UnderpaintError, restore
from underpaint.models.folder import SHIPPED

NETWORK = {"art": {}, "photo": {"palette": 1}}


@pytest.mark.parametrize("mode", ["art", "photo"])
def test_torch_agrees_with_the_graphs(mode, style):
    ours = Stylizer(style, mode=mode, device="cpu:0", **NETWORK[mode])
    theirs = Stylizer(style, model=Model(SHIPPED / mode, exact=True), **NETWORK[mode])
    frames = [photo(101, 67), photo(101, 67)[::-1]]
    assert error(ours.paint(frames[0]), theirs.paint(frames[0])) < 2
    assert error(list(ours.stream(frames)), list(theirs.stream(frames))) < 2


@pytest.mark.parametrize("mode", ["art", "photo"])
def test_frames_in_batches_are_painted_as_one_by_one(mode, style):
    """The cut and the end both fall inside a batch."""
    frames = [photo(99, 70)[:, i : i + 90] for i in range(5)] + [photo(90, 70, "astronaut")] * 6
    Path("clip").mkdir()
    for i, frame in enumerate(frames):
        save(frame, f"clip/{i:02}.png")
    stylizer = Stylizer(style, mode=mode, device="cpu:0", **NETWORK[mode])
    written = sorted(stylizer.write("clip", "out/").iterdir())
    for path, alone in zip(written, stylizer.stream(frames), strict=True):
        assert error(load(path), alone) < 1


def test_what_torch_hides_the_graphs_restore():
    model, cup = MODELS / "two-stage", photo(128, 128)
    art = Stylizer(PAINTING, model=model, reversible=True, device="cpu:0")(cup)
    assert psnr(restore(art, model=model), cup) > 18


def test_a_video_from_the_command_line(cli):
    assert (
        cli("stylize", video("a.mp4"), "-s", PAINTING, "--device", "cpu:0", "-o", "b.mp4")[0] == 0
    )
    assert len(frames_of("b.mp4")) == len(frames_of("a.mp4"))


@pytest.mark.parametrize("device", ["cuda:99", "gpu", "meta", ""])
def test_a_device_that_is_not_here(device, style):
    with pytest.raises(UnderpaintError, match="no such device"):
        Stylizer(style, device=device)
