"""A network that grades a photo towards a reference, and gives the result as colour maps.

It changes local contrast, bends lightness as a function of colour, and moves the colours linearly
towards the reference's. Freer networks score as well but look worse: a U-net washes even areas with
blotches, and bending hue as well puts rainbows into skies.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from underpaint.lab.methods.compact.style_encoder import PALETTE, StyleConditioned
from underpaint.lab.methods.photo import guided
from underpaint.lab.methods.sctnet.transforms.base import REDUCED, standardise
from underpaint.lab.methods.sctnet.transforms.sct import CompactSCT
from underpaint.lab.nets import colour
from underpaint.lab.nets.statistics import average, moments, weigh

WHITENING = 0.9  # below 1 it bounds the gain, here to 3.2, so that noise and banding stay hidden
STEP = 0.7  # of the way to the target that each further round of matching goes
PALETTE_SHARE = 0.7  # of its predicted change to the palette, after training; all is too drab
VIVID = 2.5  # hues are softly limited to this many deviations from the mean
BANDS = (5, 15)  # the windows of local contrast, at half resolution
BOOSTS = (-0.35, 2.5)  # the least and the most of each band that is added


class PhotoSCTNet(StyleConditioned):
    """`survey` and `paint` give `guided` maps in place of pixels."""

    def __init__(
        self,
        statistics: int,
        widths: tuple[int, int, int],
        hidden: int,
        match: float,
        rounds: int = 0,
    ) -> None:
        super().__init__()
        self.match, (fine, self.width, coarse) = match, widths
        self.rounds = rounds
        self.add_style_mlp(statistics, hidden)
        self.entry = nn.Conv2d(3, fine, 2, 2)
        self.encoder = nn.Sequential(
            nn.ReLU(),
            nn.Conv2d(fine, self.width, 2, 2),
            nn.ReLU(),
            nn.Conv2d(self.width, coarse, 1),
        )
        # The boosts, a change to the palette, two layers' scales and shifts, the last layer, SCT.
        self.sizes = [len(BANDS), PALETTE, 5 * self.width, REDUCED * CompactSCT.RANK]
        self.joint = nn.Sequential(
            nn.Linear(hidden + coarse + 2 * PALETTE + len(BANDS) + 1, hidden),
            nn.SiLU(),
            nn.Linear(hidden, hidden),
            nn.SiLU(),
        )
        self.head = nn.Linear(hidden, sum(self.sizes))
        self.lift, self.sct = nn.Conv2d(6, self.width, 1), CompactSCT(self.width)
        self.mix = nn.Conv2d(self.width, self.width, 1)
        with torch.no_grad():
            self.head.weight.mul_(0.1)
            self.lift.weight.mul_(2)

    def describe(self, statistics: Tensor) -> Tensor:
        """Statistics of layers past relu3_1 are ignored."""
        embedding = self.embed(statistics[:, : len(self.typical)]).float()
        return torch.cat([embedding, statistics[:, :PALETTE]], 1)

    def survey(
        self, pixels: Tensor, code: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        palette, weight = code[:, -PALETTE:], None if mask is None else weigh(mask, 2)
        small, bands = guided.decompose(pixels, BANDS)
        seen = torch.cat([code[:, :-PALETTE], palette * 4, self._summarise(pixels, bands, mask)], 1)
        boosts, change, layers, factor = self.head(self.joint(seen)).float().split(self.sizes, 1)
        boosts = BOOSTS[0] + (BOOSTS[1] - BOOSTS[0]) * (boosts - 1).sigmoid()

        boosted = _boost(small, bands, boosts)
        rough = colour.whitening(boosted, palette, WHITENING, weight)
        white, features = self._lift(boosted, rough)
        statistics = moments(features, weight, eps=1e-2)
        modulation = torch.cat([*statistics, layers, self.sct.covariance(factor)], 1)
        raw = self._bend(white, features, modulation)
        target = _changed(palette, change if self.training else PALETTE_SHARE * change)
        final = colour.recolouring(raw, target, self.match, weight)
        # The rest of the picture takes the green that skin and sky are spared.
        spared = average(_ungreen(colour.recolour(raw, final), small), weight)
        final = torch.cat([final[:, :3] - spared, final[:, 3:]], 1)
        for _ in range(self.rounds):  # that, and clipping, move the colours off the target
            shown = colour.recolour(raw, final)
            shown = (shown + _ungreen(shown, small)).clamp(0, 1)
            final = colour.then(final, colour.whitening(shown, target, STEP, weight), target)
        return _maps(small, raw, rough, final), torch.cat([boosts, rough, final, modulation], 1)

    def paint(self, pixels: Tensor, conditioning: Tensor) -> Tensor:
        sizes = [len(BANDS), PALETTE, PALETTE]
        boosts, rough, final, modulation = conditioning.split(
            [*sizes, conditioning.shape[1] - sum(sizes)], 1
        )
        small, bands = guided.decompose(pixels, BANDS)
        raw = self._bend(*self._lift(_boost(small, bands, boosts), rough), modulation)
        return _maps(small, raw, rough, final)

    def _summarise(self, pixels: Tensor, bands: Tensor, mask: Tensor | None) -> Tensor:
        """A vector (N, n) for the whole photo: its colours, its detail and learned features."""
        half, quarter = (None if mask is None else weigh(mask, cell) for cell in (2, 4))
        corners = pixels.float()[..., ::2, ::2]
        grain = (corners - pixels[..., 1::2, 1::2]).mean(1, keepdim=True)
        detail = (average(torch.cat([grain, bands], 1).abs(), half) + 0.002).log() + 4
        learned = average(self.encoder(self.entry((pixels - 0.5) * 4)).relu(), quarter)
        return torch.cat([colour.palette(corners, half) * 4, detail, learned], 1)

    def _lift(self, pixels: Tensor, rough: Tensor) -> tuple[Tensor, Tensor]:
        white = colour.recolour(pixels, rough)
        both = torch.cat([white, (pixels - 0.5) * 4], 1)
        return white, silu(self.lift(both.contiguous(memory_format=torch.channels_last)))

    def _bend(self, white: Tensor, features: Tensor, modulation: Tensor) -> Tensor:
        """Whitened colours with their lightness bent, and the most vivid hues held back."""
        x, modulation = standardise(features, modulation.to(features.dtype))
        layers, covariance = modulation.split([5 * self.width, REDUCED**2], 1)
        scale, shift, next_scale, next_shift, last = layers[..., None, None].chunk(5, 1)
        x = self.sct(torch.addcmul(shift, x, 1 + scale), covariance)
        x = silu(torch.addcmul(next_shift, self.mix(x), 1 + next_scale))
        bend = x.permute(0, 2, 3, 1).flatten(1, 2) @ last.flatten(2)
        light = white[:, :1] + 0.2 * bend.float().mT.unflatten(2, x.shape[2:])
        return torch.cat([light, VIVID * (white[:, 1:] / VIVID).tanh()], 1)


def _changed(palette: Tensor, change: Tensor) -> Tensor:
    """The palette (N, 12), changed in its own whitened colours so that a grey one stays grey."""
    step = colour.product(palette[:, 3:].reshape(-1, 3, 3), 0.1 * change.reshape(-1, 3, 4))
    return palette + torch.cat([step[..., 3], step[..., :3].flatten(1)], 1)


def _maps(small: Tensor, raw: Tensor, rough: Tensor, final: Tensor) -> Tensor:
    """The result as `guided` maps. Areas with too little detail to fit get the linear match."""
    result, linear = colour.recolour(raw, final), colour.then(rough, final)
    rest = result + _ungreen(result, small) - colour.recolour(small, linear)
    matrix = torch.cat([linear[:, 3:].reshape(-1, 3, 3), linear[:, :3, None]], 2)
    return guided.fit(small, rest) + matrix[:, None, None]


def _boost(small: Tensor, bands: Tensor, boosts: Tensor) -> Tensor:
    return small + (bands * boosts[..., None, None]).sum(1, keepdim=True)


def _ungreen(result: Tensor, photo: Tensor) -> Tensor:
    """What to add so that reddish things, such as skin, and blue skies do not turn green."""
    red, green, blue = photo.split(1, 1)
    skin, sky = ((red - green - 0.02) / 0.1).clamp(0, 1), ((blue - red - 0.06) / 0.2).clamp(0, 1)
    r, g, b = result.split(1, 1)
    sallow = skin * (g - 0.7 * r - 0.3 * b).relu()
    grassy = sky * (g - b.maximum(r)).relu()
    # Each shift keeps luma.
    return torch.cat([0.83 * sallow, -0.42 * sallow - 0.17 * grassy, 0.85 * grassy], 1)
