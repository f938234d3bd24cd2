"""The path that GPUs take, with torch on the processor in their place."""

import pytest
from samples import MODELS, PAINTING, error, frames_of, photo, psnr, video

from underpaint import Stylizer, UnderpaintError, restore


@pytest.mark.parametrize("mode", ["art", "photo"])
def test_torch_agrees_with_the_graphs(mode, style):
    ours, theirs = (Stylizer(style, mode=mode, device=device) for device in ("cpu:0", "cpu"))
    frames = [photo(101, 67), photo(101, 67)[::-1]]
    assert error(ours.paint(frames[0]), theirs.paint(frames[0])) < 2
    assert error(list(ours.stream(frames)), list(theirs.stream(frames))) < 2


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
