import pytest
import torch
from torch.testing import assert_close

from underpaint.lab.nets import colour
from underpaint.lab.nets.compact import CompactSCTNet
from underpaint.lab.nets.sct import SCT, transform
from underpaint.lab.nets.sctnet import SCTNet
from underpaint.lab.nets.statistics import mean_and_covariance, moments, weigh
from underpaint.lab.nets.vgg import VGG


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
    result = transform(affine[:, 3:].reshape(1, 3, 3), raw) + affine[:, :3, None, None]
    assert_close(mean_and_covariance(result), mean_and_covariance(style))


@pytest.mark.parametrize(("depth", "convolutions"), [("vgg16", 8), ("vgg19", 9)])
def test_vgg_layers_by_name(depth, convolutions):
    vgg = VGG(depth, ["relu2_2", "relu4_1"])
    shapes = {name: x.shape[1:] for name, x in vgg(torch.rand(1, 3, 16, 16)).items()}
    assert shapes == {"relu2_2": (128, 8, 8), "relu4_1": (512, 2, 2)}
    assert len(vgg.convs) == convolutions
    with pytest.raises(ValueError, match="relu1_3"):
        VGG(depth, ["relu1_3"])


def test_the_published_sizes():
    network, picture = SCTNet(), torch.rand(1, 3, 48, 56)
    assert (count(network.sct), count(SCT(256)), count(network.decoder)) == (
        1664320,
        344640,
        3505219,
    )
    assert network(picture, network.describe(picture)).shape == picture.shape


def test_the_brush_repeats_the_survey():
    network, picture = CompactSCTNet(20, (4, 8, 8), 8, match=0.5), torch.rand(2, 3, 32, 40)
    painting, brush = network.survey(picture, network.describe(torch.rand(2, 20)))
    assert_close(network.paint(picture, brush), painting)
