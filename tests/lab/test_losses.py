import math

import pytest
import torch
from torch.nn.functional import normalize

from underpaint.lab import CCPL
from underpaint.lab.losses import photographic
from underpaint.lab.losses.ccpl import NEIGHBOURS
from underpaint.lab.losses.equivariance import equivariance_loss, random_motion, warp
from underpaint.lab.losses.patch_nce import PatchNCE
from underpaint.lab.losses.perceptual import (
    content_loss,
    gram_loss,
    normalised_loss,
    relaxed_emd,
    style_loss,
)
from underpaint.lab.losses.pixels import (
    glow_loss,
    halo_loss,
    lab_sliced_wasserstein,
    lattice_loss,
    light_loss,
    range_loss,
    sliced_wasserstein,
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


@pytest.mark.parametrize("size", [(1, 1), (1, 5), (2, 2), (3, 3)])
@pytest.mark.parametrize("kind", [torch.float32, torch.bfloat16, torch.float16])
def test_ccpl_copes_with_tiny_maps_in_any_precision(size, kind):
    generated = torch.randn(2, 3, *size, dtype=kind, requires_grad=True)
    for loss in (CCPL([3]), CCPL([3]).to(kind)):
        value = loss([generated], [torch.randn_like(generated)])
        assert (value.dtype, bool(value.isfinite())) == (torch.float32, True)
        assert torch.autograd.grad(value, generated)[0].isfinite().all()


def test_ccpl_uses_the_chosen_layers_and_checks_its_lists():
    generated = [torch.randn(1, c, 5, 5, requires_grad=True) for c in (4, 8)]
    loss = CCPL([4, 8], layers=[-1])
    loss(generated, [torch.randn_like(x) for x in generated]).backward()
    assert [x.grad is not None for x in generated] == [False, True]
    with pytest.raises(ValueError, match="channels"):
        loss(generated[::-1], generated[::-1])


@pytest.mark.parametrize("loss", [CCPL([16]), PatchNCE([16], patches=64)])
def test_contrastive_losses_prefer_what_stays_in_place(loss):
    maps = 10 * torch.randn(1, 16, 12, 12)
    assert loss([maps], [maps]) < 0.5 * loss([maps.flip(2)], [maps])


def test_the_normalised_loss_ignores_a_common_scale():
    a, b = torch.eye(2)[None], 3 * torch.eye(2)[None]
    assert normalised_loss(a, b).item() == pytest.approx(4 / 10)
    assert normalised_loss(50 * a, 50 * b).item() == pytest.approx(4 / 10)


def test_photographic_losses_by_hand():
    def flat(*colour):
        return torch.tensor(colour)[None, :, None, None].expand(1, 3, 8, 8)

    red = photographic.lab_moments(flat(1.0, 0, 0))[0, :3] * 100
    assert red.tolist() == pytest.approx([53.24 + 16, 80.09, 67.20], abs=0.1)
    picture = torch.rand(1, 3, 8, 8)
    assert photographic.edge_loss(0.5 * picture + 0.2, picture) < 1e-4
    gains = [photographic.gain_loss(g * torch.eye(3, 4)[None, None, None]) for g in (0.2, 1, 5)]
    assert [bool(gain > 0) for gain in gains] == [True, False, True]


def test_feature_losses_by_hand():
    assert content_loss(torch.full((1, 2, 2, 2), 3.0), torch.ones(1, 2, 2, 2)).item() == 4
    moments = torch.tensor([[[1.0, 3.0], [2.0, 2.0]]])
    assert style_loss(moments, torch.zeros(1, 2, 2)).item() == (1 + 9) / 2 + 4
    assert gram_loss(3 * torch.eye(2)[None], 2 * torch.eye(2)[None]).item() == pytest.approx(0.5)


def test_sliced_wasserstein_minds_colours_not_places():
    picture = torch.rand(1, 3, 16, 16)
    assert sliced_wasserstein(picture.flip(2), swatches(picture)) < 1e-6
    assert sliced_wasserstein(picture * 0.5, swatches(picture)) > 0.05


def test_lab_sliced_wasserstein_minds_dark_colours_more_and_copes_with_overshoot():
    def distance(grey, change):
        ours, theirs = torch.full((2, 1, 3, 16, 16), grey)
        torch.manual_seed(0)
        return lab_sliced_wasserstein(ours + change, swatches(theirs))

    assert distance(0.15, 0.05) > 1.2 * distance(0.9, 0.05) > 0
    overshot = torch.full((1, 3, 16, 16), -0.5, requires_grad=True)
    lab_sliced_wasserstein(overshot, torch.zeros(1, 256, 3)).backward()
    assert overshot.grad.isfinite().all()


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


def test_glow_loss_minds_a_patch_beside_an_outline_and_not_one_in_the_open():
    photo = torch.zeros(1, 3, 64, 160)
    photo[..., :32] = 1
    beside, apart = photo.clone(), photo.clone()
    beside[..., 32:44], apart[..., 100:112] = 0.5, 0.5
    assert glow_loss(beside, photo) > 0.01
    assert glow_loss(apart, photo) < 1e-4


def test_equivariance_loss_minds_paint_that_stays_behind():
    picture, pattern = torch.rand(2, 1, 3, 48, 48)
    torch.testing.assert_close(warp(picture, random_motion(48, 0, 0)), picture)
    grid = random_motion(48, 7, 2)
    assert equivariance_loss(1 - picture, 1 - warp(picture, grid), grid) < 1e-5
    assert equivariance_loss(picture + pattern, warp(picture, grid) + pattern, grid) > 0.1


def test_relaxed_emd_ignores_order_but_not_blends_or_omissions():
    marks = torch.randn(1, 12, 64)
    assert relaxed_emd(marks.flip(1).repeat(1, 3, 1), marks) < 1e-5
    assert relaxed_emd((marks + marks.roll(1, 1)) / 2, marks) > 0.2
    assert relaxed_emd(marks[:, :3], marks) > 0.2


def test_light_may_change_its_level_and_contrast_but_not_its_order():
    picture = torch.linspace(0, 1, 64).expand(1, 3, 64, 64)
    assert light_loss(0.2 + 0.5 * picture, picture) < 1e-5
    assert light_loss(1 - picture, picture) > 1.9
    assert light_loss(picture, torch.ones_like(picture)) == 1


def test_marks_are_a_lattice_only_if_they_keep_to_the_cells():
    def patches(side):
        x = torch.rand(1, 3, 40, 40).repeat_interleave(side, 2).repeat_interleave(side, 3)
        return x[..., :192, :192]

    assert lattice_loss(patches(8)) > 5 * lattice_loss(patches(7))
