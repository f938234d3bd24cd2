"""The authors' own files are not at hand, so these have their layout and random weights."""

from pathlib import Path

import pytest
import torch
from samples import error, photo
from torch import nn

from underpaint import Model, Stylizer, UnderpaintError
from underpaint.lab.data import to_tensor
from underpaint.lab.nets.torch_files import read_state_dict


def chain(widths):
    """Numbers are convolutions, and the rest are layers as they are."""
    layers, inputs = [], widths[0]
    for outputs in widths[1:]:
        if isinstance(outputs, nn.Module):
            layers.append(outputs)
            continue
        layers += [nn.ReflectionPad2d(1), nn.Conv2d(inputs, outputs, 3), nn.ReLU()]
        nn.init.kaiming_normal_(layers[-2].weight)
        inputs = outputs
    return layers


def funnel(widths, kernel):
    layers = []
    for width in widths:
        layers += [nn.Conv2d(width, width // 2, kernel), nn.ReLU()]
    return nn.Sequential(*layers, nn.Conv2d(128, 32, 1))


def theirs(widths):
    """Writes the three files, and gives what their code would make of a photo and a style."""
    torch.manual_seed(0)
    pool, up = nn.MaxPool2d(2, ceil_mode=True), nn.Upsample(scale_factor=2)
    down = [3, 64, 64, pool, 128, 128, pool, 256, 256, 256, 256, pool, 512, 512]
    vgg = nn.Sequential(nn.Conv2d(3, 3, 1), *chain(down))
    decoder = nn.Sequential(*chain([512, 256, up, 256, 256, 256, 128, up, 128, 64, up, 64, 3])[:-1])
    nets = {"cnet": funnel(widths, 1), "snet": funnel(widths, 3)}
    sct = nn.ModuleDict(nets | {"uncompress": nn.Conv2d(32, widths[0], 1)})
    sct.snet[-1].weight.data *= 60
    sct.uncompress.weight.data *= len(widths) ** 3
    decoder[-1].weight.data *= 0.1
    decoder[-1].bias.data += 0.5
    for name, module in {"vgg": vgg, "sct": sct, "decoder": decoder}.items():
        torch.save(module.state_dict(), f"{name}.pth", _use_new_zipfile_serialization=name != "vgg")
    encoder, decoder = (vgg[:31], decoder) if widths[0] == 512 else (vgg[:18], decoder[10:])

    def stylize(content, style):
        content, style = (encoder(to_tensor([x], "cpu")) for x in (content, style))
        mean, rows = (
            style.mean((2, 3), keepdim=True),
            sct.cnet(nn.functional.instance_norm(content)),
        )
        reduced = sct.snet(style - mean).flatten(2)
        fused = (reduced @ reduced.mT / reduced.shape[2] @ rows.flatten(2)).view_as(rows)
        return decoder(sct.uncompress(fused) + mean)[0].permute(1, 2, 0).clamp(0, 1) * 255

    return stylize


FILES = ["--vgg", "vgg.pth", "--sct", "sct.pth", "--decoder", "decoder.pth", "-o", "model"]


@pytest.mark.parametrize(("widths", "mode"), [((512, 256), "art"), ((256,), "photo")])
def test_the_imported_model_paints_as_their_code_would(widths, mode, cli):
    content, style = photo(), photo(64, 64, "astronaut")
    with torch.no_grad():
        expected = theirs(widths)(content, style)
    assert cli("import-ccpl", *FILES)[0] == 0
    painting = Stylizer(style, model=Model(Path("model"), exact=True), mode=mode).paint(content)
    assert error(painting, expected) < 0.5 < expected.std((0, 1)).min() / 4


def test_the_format_from_before_torch_1_6_is_read_whole_or_refused():
    shared = torch.rand(4, 6)
    weights = {"a": shared, "b": shared[1:, 2:].T, "c": torch.rand(())}
    torch.save(weights, file := Path("old.pth"), _use_new_zipfile_serialization=False)
    torch.testing.assert_close(read_state_dict(file), weights, rtol=0, atol=0)
    data = file.read_bytes()
    for length in range(0, len(data), 7):
        file.write_bytes(data[:length])
        with pytest.raises(UnderpaintError, match="not a checkpoint"):
            read_state_dict(file)


class Trap:
    def __reduce__(self):
        return Path("sprung").touch, ()


@pytest.mark.parametrize("zipped", [True, False])
def test_wrong_files_are_named_and_no_code_is_run(zipped, cli):
    theirs((256,))
    for content, complaint in (({"a": Trap()}, "weights alone"), ({}, "not the decoder")):
        torch.save(content, "decoder.pth", _use_new_zipfile_serialization=zipped)
        status, (line,) = cli("import-ccpl", *FILES)
        assert (status, "decoder.pth" in line, complaint in line) == (1, True, True)
    assert not Path("sprung").exists()
    assert not Path("model").exists()
