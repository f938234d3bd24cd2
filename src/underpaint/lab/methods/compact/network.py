"""A small U-net that the style conditions by feature-wise linear modulation (FiLM).

Three calls split the work. `describe` turns a style's statistics into a code. `survey` paints a
picture, and folds the code and the picture's own statistics into one vector, the conditioning.
`paint` needs only that, so it is local: tiles agree, and equal pixels get equal paint.
"""

from itertools import chain

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from underpaint.lab.methods.compact.layers import Down, Grain, Residual, Subpixel, Up, conv
from underpaint.lab.methods.compact.quantisation import (
    FakeQuantOps,
    Film,
    FloatOps,
    Modulate,
    Ranges,
)
from underpaint.lab.methods.compact.style_encoder import PALETTE, StyleConditioned
from underpaint.lab.methods.sctnet.transforms.base import REDUCED
from underpaint.lab.methods.sctnet.transforms.sct import CompactSCT
from underpaint.lab.nets import colour
from underpaint.lab.nets.statistics import moments, points, weigh

FEATURE_FLOOR = 1e-2  # added to variances, so that noise in a flat picture is not amplified
QUANTISED_MAPS = 9  # and two in each block

type Films = dict[Film, tuple[Tensor, Tensor]]
type Quantisation = type[FakeQuantOps] | None


def _affine(x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    return torch.addcmul(shift.to(x.dtype), x, scale.to(x.dtype))


def _finish(raw: Tensor, colours: Tensor) -> Tensor:
    """From sub-pixels (N, 12, H, W) through an affine colour map (N, 12) to (N, 3, 2H, 2W)."""
    count, _, height, width = raw.shape
    matrix = colours[:, 3:].reshape(-1, 3, 3).mT[:, :, None, None]
    matrix = (matrix * torch.eye(4, device=raw.device)[..., None]).reshape(-1, 1, 12, 2, 6)
    with torch.autocast(raw.device.type, enabled=False):
        rows = raw.permute(0, 2, 3, 1)[:, :, None] @ matrix.transpose(2, 3)
    rows = rows.reshape(count, 2 * height, 6 * width) + colours[:, None, :3].repeat(1, 1, 2 * width)
    return rows.unflatten(2, (2 * width, 3)).permute(0, 3, 1, 2)


class CompactSCTNet(StyleConditioned):
    """`noise` is (N, 1, H, W), uniform in [-1, 1]. None or zeros give a clip's calmer painting.

    `quantisation` is the arithmetic to use in place of floats, if the network is `quantised`.
    """

    def __init__(
        self,
        statistics: int,
        widths: tuple[int, int, int],
        hidden: int,
        match: float,
        grain: bool = False,
        quantised: bool = False,
        depths: tuple[int, ...] = (1, 2, 3),
    ) -> None:
        """`match`, from 0 to 1, is how far colours are corrected towards the style's."""
        super().__init__()
        self.match, self.widths, self.depths = match, widths, tuple(depths)
        fine, middle, coarse = widths
        self.entry = conv(3, fine, stride=2)
        self.down_middle, self.down_coarse = Down(fine, middle), Down(middle, coarse)
        self.sct = CompactSCT(coarse)
        self.blocks = nn.ModuleList(Residual(coarse, normalised=True) for _ in range(depths[2]))
        self.up_middle, self.up_fine = Up(coarse, middle, depths[1]), Up(middle, fine, depths[0])
        self.exit = Subpixel(fine)

        self.films = [module for module in self.modules() if isinstance(module, Film)]
        self.sizes = [film.channels for film in self.films for _ in ("scale", "shift")]
        self.add_style_mlp(statistics, hidden)
        self.head = nn.Linear(hidden, sum(self.sizes) + REDUCED * CompactSCT.RANK)
        with torch.no_grad():
            self.head.weight.mul_(0.1)
        self.grain = Grain(coarse, self.STRIDE, hidden, sum(self.sizes)) if grain else None
        self.ranges = Ranges(QUANTISED_MAPS + 2 * sum(depths)) if quantised else None
        self.parts = [sum(self.sizes), REDUCED**2, PALETTE, coarse * grain]  # of a conditioning

    def describe(self, statistics: Tensor) -> Tensor:
        """Laid out as a conditioning. With grain, a clip's offsets to the FiLM values follow."""
        embedding = self.embed(statistics)
        predicted = self.head(embedding).float()
        films, factor = predicted[:, : sum(self.sizes)], predicted[:, sum(self.sizes) :]
        identity = [1 - i % 2 for i, size in enumerate(self.sizes) for _ in range(size)]
        code = [films + films.new_tensor(identity), self.sct.covariance(factor)]
        code.append(statistics[:, :PALETTE])
        return torch.cat([*code, self.grain.head(embedding).float()] if self.grain else code, 1)

    def survey(
        self,
        pixels: Tensor,
        code: Tensor,
        mask: Tensor | None = None,
        noise: Tensor | None = None,
        quantisation: Quantisation = None,
    ) -> tuple[Tensor, Tensor]:
        if self.grain:
            code, clip_offset = code[:, : sum(self.parts)], code[:, sum(self.parts) :]
            if noise is not None:
                clip_offset = clip_offset * (noise[:, 0, 0].abs().amax(1, keepdim=True) == 0)
            code = code + pad(clip_offset, (0, sum(self.parts[1:])))
        films, covariance, palette, gain = self._split(code)
        weight = None if mask is None else weigh(mask, self.STRIDE)

        def sampled(x: Tensor) -> Tensor:
            return x if weight is None else points(x, int(x.shape[2] // weight.shape[2]))

        def modulate(film: Film, x: Tensor) -> Tensor:
            if film.normalised:
                mean, deviation = moments(sampled(x), weight, FEATURE_FLOOR)
                scale, shift = (part.flatten(1) for part in films[film])
                scale = scale / deviation
                films[film] = scale[..., None, None], (shift - mean * scale)[..., None, None]
            return _affine(x, *films[film])

        raw = self._run(pixels, self._ops(modulate, quantisation), covariance, noise, gain)
        colours = colour.recolouring(sampled(raw)[:, ::4], palette, self.match, weight)
        folded = torch.cat(list(chain(*films.values())), 1).flatten(1)
        return _finish(raw, colours), torch.cat([folded, covariance, colours, gain], 1)

    def paint(
        self,
        pixels: Tensor,
        conditioning: Tensor,
        noise: Tensor | None = None,
        quantisation: Quantisation = None,
    ) -> Tensor:
        """The painting, not yet clamped to [0, 1]."""
        films, covariance, colours, gain = self._split(conditioning)
        ops = self._ops(lambda film, x: _affine(x, *films[film]), quantisation)
        return _finish(self._run(pixels, ops, covariance, noise, gain), colours)

    def _ops(self, modulate: Modulate, quantisation: Quantisation) -> FloatOps:
        return (
            quantisation(modulate, self.ranges())
            if quantisation and self.ranges
            else FloatOps(modulate)
        )

    def _run(
        self, pixels: Tensor, ops: FloatOps, covariance: Tensor, noise: Tensor | None, gain: Tensor
    ) -> Tensor:
        fine = ops.relu(ops.first_conv(self.entry, pixels))
        middle = ops.relu(self.down_middle(fine, ops))
        x = self.down_coarse(middle, ops)
        if self.grain and noise is not None:
            x = self.grain(x, noise, gain[..., None, None])
        x = self.sct(x, covariance)
        for block in self.blocks:
            x = block(x, ops)
        x = self.up_fine(self.up_middle(x, middle, ops), fine, ops)
        return self.exit(ops.relu(x), ops).float()

    def _split(self, vector: Tensor) -> tuple[Films, Tensor, Tensor, Tensor]:
        films, covariance, colours, gain = vector.split(self.parts, 1)
        parts = films[..., None, None].split(self.sizes, 1)
        pairs = zip(parts[0::2], parts[1::2], strict=True)
        return dict(zip(self.films, pairs, strict=True)), covariance, colours, gain
