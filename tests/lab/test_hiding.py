"""The steganography paper's networks and recipes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from samples import EXAMPLES, error, photo, save
from tiny import TINY, run

from underpaint import Stylizer, UnderpaintError, restore
from underpaint.lab.data import Data, to_tensor
from underpaint.lab.export import export
from underpaint.lab.methods.end_to_end.network import PublishedEndToEnd
from underpaint.lab.methods.hiding.channel import Channel
from underpaint.lab.methods.hiding.network import to_8_bits
from underpaint.lab.methods.two_stage.network import TwoStage
from underpaint.lab.methods.two_stage.presets import compact_two_stage
from underpaint.lab.methods.two_stage.recipe import relativistic_loss


def count(*modules):
    return sum(p.numel() for module in modules for p in module.parameters())


def test_the_published_networks_have_the_authors_sizes():
    with torch.device("meta"):
        two, end = TwoStage("relu4_1", 1, False), PublishedEndToEnd("relu4_1", 1, "vgg19", True)
    assert (count(two.writer), count(two.reader)) == (119_514, 228_888)
    assert (count(end.head, end.decoder), count(end.decrypter)) == (34_179_139, 10_592_064)
    assert count(two.decoder) == count(end.plain) == 3_505_219


def test_the_relativistic_loss_by_hand():
    higher, lower = torch.tensor([2.0, 4.0]), torch.tensor([1.0, 1.0])
    assert relativistic_loss(higher, lower) == (0 + 4) / 2 + 1
    assert relativistic_loss(lower + 1, lower) == 0


def test_the_channel_is_a_file_that_passes_gradients():
    pixels = torch.tensor([-0.2, 0.1001, 0.7, 1.3]).view(1, 1, 2, 2).repeat(1, 3, 8, 8)
    received = Channel(rounding=True)(pixels.requires_grad_())
    assert (received[0, 0, :2, :2].flatten() * 255).tolist() == pytest.approx([0, 26, 178, 255])
    assert torch.autograd.grad(received.sum(), pixels)[0][0, 0, :2, :2].tolist() == [[0, 1], [1, 0]]
    cup = to_tensor([photo(), photo()], "cpu")
    assert torch.equal(Channel(jpeg=50, jpeg_share=0)(cup), cup)
    assert 1 < 255 * (Channel(jpeg=50)(cup) - cup).abs().mean() < 10
    assert 255 * (Channel(noise=3)(cup) - cup).std() == pytest.approx(3, rel=0.05)


def test_identity_mapping_takes_its_share_of_samples():
    batch = next(run(replace(TINY["adain"], own_style=0.2, batch=100), "run").batches())
    own = (batch["style_relu3_1"] == batch["content_relu3_1"]).flatten(1).all(1)
    assert 10 <= own.sum() <= 30


def test_the_second_stage_needs_the_first():
    with pytest.raises(UnderpaintError, match="--start-from"):
        run(compact_two_stage(), "run")


def test_what_learns_and_what_does_not():
    (first := run(TINY["adain"], "first")).train()
    decoder = first.recipe.network.decoder.state_dict()
    (two := run(TINY["two-stage"], "two", first.folder)).train()
    torch.testing.assert_close(two.recipe.network.decoder.state_dict(), decoder)
    options = replace(TINY["end-to-end"], plain=False, inverter=False)
    (end := run(options, "end", first.folder)).train()
    network = end.recipe.network
    torch.testing.assert_close(network.plain.state_dict(), decoder)
    torch.testing.assert_close(network.inverter.state_dict(), end.recipe.parts["vgg"].state_dict())
    assert not torch.equal(network.decoder["1_1"].weight, decoder["1_1.weight"])


def test_the_published_end_to_end_model_has_six_losses_and_an_inverter_on_sgd():
    trial = run(TINY["end-to-end-published"], "run")
    losses = trial.recipe(next(trial.batches()))
    names = {name for name, x in losses.items() if x > 0}
    assert names == {"content", "style", "decrypt", "inv", "destyle", "plain"}
    inverter = list(trial.recipe.network.inverter.parameters())
    assert isinstance(trial.optimisers[-1], torch.optim.SGD)
    assert list(map(id, trial.optimisers[-1].param_groups[0]["params"])) == list(map(id, inverter))


@pytest.mark.parametrize("name", ["end-to-end", "two-stage-published", "end-to-end-published"])
def test_an_exported_model_hides_and_restores_as_torch_does(name):
    (trial := run(replace(TINY[name], steps=1), "run")).train()
    folder, _ = export(trial.folder, Path("model"))
    recipe, side = trial.recipe.eval(), max(trial.settings.crop, 128)
    content, style = photo(side, side), photo(128, 128, "astronaut")
    stylizer = Stylizer(style, model=folder, reversible=True)
    carrier = np.asarray(stylizer(content))
    with torch.no_grad():
        pair = recipe.analyse_content(to_tensor([content], "cpu"))
        painted = recipe.stylize(pair | recipe.analyse_style(to_tensor([style], "cpu")))
        back = recipe.network.restorer(recipe.network.read(to_tensor([carrier], "cpu"))[2])
    for ours, theirs in ((carrier, painted), (restore(carrier, model=folder), back)):
        assert error(ours, to_8_bits(theirs)[0].permute(1, 2, 0) * 255) < 2.5
    assert stylizer.restyle(carrier).size == (side, side)
    if name.endswith("published"):
        with pytest.raises(UnderpaintError, match=f"only in pictures of {side}x{side}"):
            stylizer(photo(200, 200))
    changed = carrier.copy()
    changed[5, 5] ^= 2
    with pytest.raises(UnderpaintError, match="changed since"):
        restore(changed, model=folder)


def test_a_fixed_style_is_learned_from_one_file():
    red = save(np.full((64, 64, 3), (255, 0, 0), np.uint8), "red.png")
    data = Data(TINY["fixed"].sampling, 0, EXAMPLES, red)
    assert {tuple(data.style(i).mean((0, 2, 3)).tolist()) for i in range(8)} == {(1, 0, 0)}
