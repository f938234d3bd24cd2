import pytest
import torch
from samples import photo
from torch.testing import assert_close

from underpaint.lab.data import to_tensor
from underpaint.lab.methods.compact.layers import Down, Subpixel
from underpaint.lab.methods.compact.network import CompactSCTNet
from underpaint.lab.methods.compact.quantisation import FakeQuantOps, FloatOps, IntegerOps
from underpaint.lab.methods.compact.warm_start import fitted
from underpaint.lab.methods.cut.network import Discriminator, Generator
from underpaint.lab.methods.photo import guided
from underpaint.lab.methods.photo.network import PhotoSCTNet
from underpaint.lab.methods.sctnet.network import Decoder, EncoderDecoder
from underpaint.lab.methods.sctnet.transforms import SCT, TRANSFORMS, AdaIN, SANet
from underpaint.lab.nets import colour
from underpaint.lab.nets.statistics import mean_and_covariance, moments, weigh
from underpaint.lab.nets.vgg import VGG
from underpaint.render.grading import maps as grading


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def count(module):
    return sum(p.numel() for p in module.parameters())


def test_the_fused_statistics_and_their_gradients_are_the_plain_ones():
    x, towards = torch.randn(2, 3, 4, 5, requires_grad=True), torch.randn(2, 3, 3)
    results = []
    for weight in (None, torch.ones(2, 1, 4, 5)):
        mean, covariance = mean_and_covariance(x, weight)
        loss = mean.square().sum() + (covariance * towards).sum()
        results.append((mean, covariance, *torch.autograd.grad(loss, x)))
    assert_close(*results)
    assert_close(covariance[0], x[0].flatten(1).cov(correction=0))


def test_places_without_weight_do_not_count():
    x, weight = torch.randn(1, 3, 4, 8), torch.ones(1, 1, 4, 8)
    weight[..., 4:] = 0
    assert_close(moments(x, weigh(weight, 1)), moments(x[..., :4]), atol=1e-4, rtol=0)


def test_recolouring_gives_the_target_s_mean_and_covariance():
    raw, style = torch.randn(1, 3, 16, 16).cumsum(1) + 2, torch.rand(1, 3, 16, 16).cumprod(1)
    affine = colour.recolouring(raw, colour.palette(style), match=1)
    result = colour.recolour(raw, affine)
    assert_close(mean_and_covariance(result), mean_and_covariance(style))


@pytest.mark.parametrize(("depth", "convolutions"), [("vgg16", 8), ("vgg19", 9)])
def test_vgg_layers_by_name(depth, convolutions):
    vgg = VGG(depth, ["relu2_2", "relu4_1"])
    shapes = {name: x.shape[1:] for name, x in vgg(torch.rand(1, 3, 16, 16)).items()}
    assert shapes == {"relu2_2": (128, 8, 8), "relu4_1": (512, 2, 2)}
    assert len(vgg.convs) == convolutions
    with pytest.raises(ValueError, match="relu1_3"):
        VGG(depth, ["relu1_3"])


def test_normalising_vgg_scales_its_layers_and_nothing_else():
    vgg, picture = VGG("vgg16", ["relu1_1", "relu2_1"]), torch.rand(1, 3, 8, 8)
    before, units = vgg(picture), torch.rand(64) + 0.5
    vgg.normalise({"relu1_1": units})
    before["relu1_1"] /= units[:, None, None]
    assert_close(vgg(picture), before, atol=1e-4, rtol=1e-4)


def test_the_published_sizes():
    assert (count(SCT(512)), count(SCT(256))) == (1664320, 344640)
    assert count(Decoder("relu4_1")) == 3505219
    # CUT's own report 11.378 and 2.765 million, with biases that their normalisation cancels.
    assert count(Generator()) == pytest.approx(11.378e6, rel=1e-3)
    assert count(Discriminator()) == pytest.approx(2.765e6, rel=1e-3)


@pytest.mark.parametrize("kind", [CompactSCTNet, PhotoSCTNet])
def test_the_conditioning_repeats_the_survey(kind):
    network, picture = kind(20, (4, 8, 8), 8, match=0.5), torch.rand(2, 3, 32, 40)
    painting, conditioning = network.survey(picture, network.describe(torch.rand(2, 20)))
    assert_close(network.paint(picture, conditioning), painting)


def test_noise_of_zeros_asks_for_a_clip_s_painting():
    network, picture = CompactSCTNet(20, (4, 8, 8), 8, 0.5, grain=True), torch.rand(2, 3, 32, 40)
    torch.nn.init.normal_(network.grain.head.bias)
    code, noise = network.describe(torch.rand(2, 20)), torch.rand(2, 1, 32, 40) * 2 - 1
    noise[1] = 0
    (mixed, conditioning), (calm, _) = (
        network.survey(picture, code, noise=x) for x in (noise, None)
    )
    assert_close(mixed[1], calm[1])
    assert (mixed[0] - calm[0]).abs().mean() > 0.01
    assert_close(network.paint(picture, conditioning, noise), mixed)


def test_a_pruned_network_paints_a_clip_as_its_donor_would_without_the_lost_blocks():
    donor = CompactSCTNet(20, (4, 8, 8), 8, 0.5, grain=True, quantised=True)
    torch.nn.init.normal_(donor.grain.head.weight, std=0.1)
    lean = CompactSCTNet(20, (4, 8, 8), 8, 0.5, quantised=True, depths=(1, 1, 2))
    lean.load_state_dict(fitted(lean, donor.state_dict()))
    for block in (donor.blocks[2], donor.up_middle.blocks[1]):
        block.forward = lambda x, ops: x
    picture, style = torch.rand(2, 3, 32, 40), torch.rand(2, 20)
    assert_close(*(net.survey(picture, net.describe(style))[0] for net in (lean, donor)))


def test_the_integer_graph_computes_what_training_simulates():
    network, pixels = CompactSCTNet(20, (4, 8, 8), 8, 0.5, quantised=True), photo(256, 256)
    picture = to_tensor([pixels], "cpu")
    _, conditioning = network.survey(picture, network.describe(torch.rand(1, 20)))
    trained = network.paint(picture, conditioning, quantisation=FakeQuantOps)
    rimmed = network.paint(torch.tensor(pixels)[None], conditioning, quantisation=IntegerOps)
    inner = rimmed[..., 8 + 96 : -8 - 96, 8 + 96 : -8 - 96] - trained[..., 96:-96, 96:-96]
    assert inner.abs().mean() < 0.2 * (trained - network.paint(picture, conditioning)).abs().mean()


def test_rounded_sub_pixels_draw_no_grid_on_a_flat_picture():
    layer = Subpixel(8)
    torch.nn.init.normal_(layer.weight)
    flat = layer(torch.rand(1, 8, 1, 1).expand(1, 8, 4, 4), FakeQuantOps(None, torch.ones(0)))
    assert_close(flat.unflatten(1, (3, 4)).std(2), torch.zeros(1, 3, 4, 4), atol=1e-4, rtol=0)


@torch.no_grad()
def test_reviving_changes_nothing_but_wakes_dead_filters():
    layer, x, ops = Down(4, 8), torch.randn(1, 4, 16, 16), FloatOps(lambda film, x: x)
    layer.shrink.weight[:3], layer.shrink.bias[:3] = 0, -1
    before = layer(x, ops)
    layer.revive()
    assert_close(layer(x, ops), before)
    assert (ops.conv(layer.shrink, x).amax((0, 2, 3)) > 0).all()


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_each_transform_reads_the_style_and_weighs_as_it_trains(transform):
    network = EncoderDecoder(transform, "relu4_1", narrow=16)
    content, style = (
        {"relu4_1": torch.rand(1, 512, n, n), "relu5_1": torch.rand(1, 512, n // 2, n // 2)}
        for n in (4, 8)
    )
    painting, _ = network.survey(content, network.describe(style))
    code = network.describe(style, torch.ones(1, 1, 64, 64))
    assert_close(network.survey(content, code, torch.ones(1, 1, 32, 32))[0], painting)
    other = network.describe({name: 3 * x for name, x in style.items()})
    assert (network.survey(content, other)[0] - painting).abs().max() > 1e-6
    assert painting.shape == (1, 3, 32, 32)


@pytest.mark.parametrize("size", [(6, 10), (30, 18), (32, 32)])
def test_sanet_pools_nothing_of_a_style_that_fits_its_grid(size):
    sanet, content = SANet(512), [torch.rand(1, 512, 4, 4), torch.rand(1, 512, 2, 2)]
    style = [torch.rand(1, 512, *size), torch.rand(1, 512, size[0] // 2, size[1] // 2)]
    codes = (sanet.describe(style, weight) for weight in (None, torch.ones(1, 1, *size)))
    assert_close(*(sanet(content, sanet.survey(content, code, None)) for code in codes))


def test_adain_gives_the_style_s_moments():
    transform, content, style = AdaIN(4), [torch.randn(1, 4, 9, 9)], [3 * torch.rand(1, 4, 5, 5)]
    fused = transform(content, transform.survey(content, transform.describe(style, None), None))
    assert_close(moments(fused), moments(style[0]), atol=1e-4, rtol=0)


def test_cut_s_conditioning_repeats_its_instance_norms():
    network, picture = Generator(4, 2), torch.rand(1, 3, 32, 40)
    result, conditioning = network.survey(picture, torch.zeros(1, 1), torch.ones(1, 1, 32, 40))
    assert_close(result, network(picture)[0], atol=1e-4, rtol=0)
    assert_close(network.paint(picture, conditioning), result)
    assert [x.shape[1] for x in network.encode(picture)] == network.channels


def test_guided_maps_find_an_affine_change():
    picture, affine = torch.rand(1, 3, 16, 16), torch.randn(1, 12)
    target = colour.recolour(picture, affine)
    assert_close(guided.apply(guided.fit(picture, target), picture), target, atol=0.01, rtol=0)


def test_the_core_applies_maps_as_training_does():
    grid, pixels = torch.eye(3, 4) + torch.randn(1, 3, 5, 3, 4) / 10, photo(50, 37)
    expected = guided.apply(grid, to_tensor([pixels], "cpu"))[0].permute(1, 2, 0).clamp(0, 1) * 255
    assert_close(
        torch.tensor(grading.apply(grid[0].numpy(), pixels)).float(), expected, atol=0.51, rtol=0
    )
