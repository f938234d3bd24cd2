import math

import pytest
import torch
from torch.nn.functional import normalize

from underpaint.lab.losses.ccpl import CCPL, NEIGHBOURS
from underpaint.lab.losses.perceptual import content_loss, gram_loss, style_loss
from underpaint.lab.losses.pixels import (
    halo_loss,
    palette_loss,
    range_loss,
    structure_loss,
    swatches,
)


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def test_ccpl_is_equations_2_and_3():
    loss = CCPL([8], anchors=2, temperature=0.5)
    generated, content = torch.randn(2, 1, 8, 3, 4)  # two interior places, so both are anchors

    def vectors(f):
        steps = [f[0, :, 1, x] - f[0, :, 1 + dy, x + dx] for x in (1, 2) for dy, dx in NEIGHBOURS]
        return [normalize(loss.heads[0](d), dim=0) for d in steps]

    g, c = vectors(generated), vectors(content)
    terms = [
        -((g[m] @ c[m] / 0.5).exp() / sum((g[m] @ n / 0.5).exp() for n in c)).log()
        for m in range(16)
    ]
    assert loss([generated], [content]).item() == pytest.approx(sum(terms).item() / 16, rel=1e-5)


def test_ccpl_on_flat_maps_is_chance_and_keys_get_no_gradient():
    generated, content = (torch.ones(2, 8, 9, 9, requires_grad=True) for _ in range(2))
    with torch.autocast("cpu", torch.bfloat16):
        value = CCPL([8])([generated], [content])
    value.backward()
    assert value.item() == pytest.approx(math.log(64), rel=1e-3)
    assert generated.grad.isfinite().all()
    assert content.grad is None


def test_feature_losses_by_hand():
    assert content_loss(torch.full((1, 2, 2, 2), 3.0), torch.ones(1, 2, 2, 2)).item() == 4
    moments = torch.tensor([[[1.0, 3.0], [2.0, 2.0]]])
    assert style_loss(moments, torch.zeros(1, 2, 2)).item() == (1 + 9) / 2 + 4
    assert gram_loss(3 * torch.eye(2)[None], 2 * torch.eye(2)[None]).item() == pytest.approx(0.5)


def test_palette_loss_minds_colours_not_places():
    picture = torch.rand(1, 3, 16, 16)
    assert palette_loss(picture.flip(2), swatches(picture)) < 1e-6
    assert palette_loss(picture * 0.5, swatches(picture)) > 0.05


def test_range_loss():
    assert range_loss(torch.tensor([-1, 0.5, 1, 3])).item() == (1 + 4) / 4


def test_structure_loss_keeps_edges_and_frees_flat_areas():
    picture = torch.rand(1, 3, 16, 16)
    assert structure_loss(0.5 * picture + 0.2, picture) < 1e-3
    assert structure_loss(1 - picture, picture) > 1.9
    assert structure_loss(picture, torch.full_like(picture, 0.5)) < 0.03


def test_halo_loss_minds_broad_changes_where_the_photo_has_none():
    flat, edge, strokes = torch.zeros(3, 1, 3, 48, 48)
    edge[..., 24:], strokes[..., ::2] = 1, 1
    assert halo_loss(edge, flat) > 0.1
    assert halo_loss(edge, edge) < 1e-6
    assert halo_loss(strokes, flat) == 0
