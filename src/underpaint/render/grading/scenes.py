"""From some photos and a reference to one colour table: the choice between grade and palette."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from weakref import WeakKeyDictionary

import numpy as np

from underpaint.media.arrays import Pixels
from underpaint.media.cube import Table, resampled
from underpaint.models.model import load_model
from underpaint.render.grading import estimation, likeness, overlap
from underpaint.render.grading.grade import (
    NODES,
    TO_YIQ,
    Floats,
    Grade,
    at_nodes,
    in_gamut,
    keeping_detail,
    remaining,
    saturation,
)
from underpaint.render.grading.memory import believable
from underpaint.render.grading.palette import palette_grade
from underpaint.style.mixing import Mix
from underpaint.style.style import Style

COLOURS = 2048
MOST_PALETTE = 0.95  # that auto takes; the last of it is mostly the colours of particular things


@dataclass(frozen=True, eq=False)
class Scene:
    """A reduced photo or reference, and what is known of it. Each fact is found on first use."""

    picture: Pixels
    weight: Pixels
    """uint8 (H, W): how much each pixel counts. Some are above 0."""
    is_region: bool = False
    """Whether the user picked it out with a mask."""

    @cached_property
    def grade(self) -> Grade:
        return estimation.grade_of(self.picture, self.weight)

    @cached_property
    def keypoints(self) -> overlap.Keypoints:
        return overlap.keypoints(self.picture, self.weight)

    @cached_property
    def subject(self) -> likeness.Subject:
        return likeness.subject_of(self.picture, self.weight)

    @cached_property
    def colours(self) -> Floats:
        """A sample of its YIQ colours, sorted by luma."""
        rng = np.random.default_rng(0)
        found = estimation.sample_pairs(self.picture, COLOURS, rng, self.weight)[0]
        return _by_luma(found @ TO_YIQ)


_references: WeakKeyDictionary[Style, Scene] = WeakKeyDictionary()  # each is studied once


def mixed_table(photos: Sequence[Scene], mix: Mix, auto: bool) -> Table:
    """The weighted mean of the tables for each style of a mix."""
    tables = [_table_in(style, photos, auto) for style in mix.styles]
    nodes = max(map(len, tables))
    parts = (share * resampled(x, nodes) for share, x in zip(mix.shares, tables, strict=True))
    return tables[0] if len(tables) == 1 else np.sum(list(parts), 0, np.float32)


def _table_in(style: Style, photos: Sequence[Scene], auto: bool) -> Table:
    if style.table is not None:
        return style.table
    if style not in _references:
        if (sample := style.sample) is None:  # saved at format 1; see docs/formats.md
            mean, spread = np.split(style.statistics(load_model(None))[:12].reshape(4, 3), [1])
            grade = estimation.grade_of_moments(mean[0], spread @ spread.T)
            return as_table(believable(keeping_detail(grade), saturation(grade)))
        _references[style] = Scene(*sample, is_region=style.mask is not None)
    return table_for(photos, _references[style], auto)


def table_for(photos: Sequence[Scene], reference: Scene, auto: bool) -> Table:
    """The one table that gives the photos the reference's grade; if `auto`, some palette too."""
    grade = remaining(reference.grade, np.mean([photo.grade for photo in photos], 0))
    found = (overlap.find_overlap(photo.keypoints, reference.keypoints) for photo in photos)
    overlaps = [x for x in found if x is not None]
    confidence = max((x.confidence for x in overlaps), default=0)
    if auto and confidence < 1 and (share := palette_share(photos, reference)):
        pooled = _by_luma(np.concatenate([photo.colours for photo in photos]))
        middles = pooled[len(photos) // 2 :: len(photos)]
        grade = grade + share * (palette_grade(middles, reference.colours, grade) - grade)
    colours = believable(keeping_detail(grade), saturation(reference.grade))
    if overlaps:  # the reference shows what these very things should look like
        measured = keeping_detail(overlap.measured_grade(overlaps, reference.grade))
        colours += confidence * (at_nodes(measured) - colours)
    return as_table(colours)


def palette_share(photos: Sequence[Scene], reference: Scene) -> float:
    """How far auto goes: as far as the scenes are alike, unless either shows people."""
    if reference.is_region and photos[0].is_region:
        alike = 1.0
    else:
        alike = fmean(likeness.likeness(x.subject, reference.subject) for x in photos)
    people = max(x.subject.people for x in (reference, *photos))
    return MOST_PALETTE * alike * (1 - people)


def as_table(colours: Floats) -> Table:
    """The YIQ of each node as RGB (n, n, n, 3), indexed by blue, green and red."""
    return in_gamut(colours).reshape(NODES, NODES, NODES, 3).astype(np.float32)


def _by_luma(colours: Floats) -> Floats:
    return colours[np.argsort(colours[:, 0], kind="stable")]
