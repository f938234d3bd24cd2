from pathlib import Path

import numpy as np
import pytest
import torch
from samples import photo, save

from underpaint.lab.grades import data, training
from underpaint.lab.grades.__main__ import main
from underpaint.lab.grades.looks import random_grade
from underpaint.render.grading import estimation

PHOTOS = [photo(name=name) for name in ("coffee", "astronaut", "rocket")]


def test_random_grades_stay_in_range_and_keep_dark_below_light():
    rng, greys = np.random.default_rng(0), np.float32([[0.1] * 3, [0.5] * 3, [0.9] * 3])
    graded = np.array([random_grade(greys, rng) for _ in range(100)])
    assert 0 <= graded.min() <= graded.max() <= 1
    assert (np.diff(graded.mean(2)) > 0).all()
    assert graded.std(0).min() > 0.03


def test_it_learns_and_numpy_runs_the_same_network():
    torch.manual_seed(0)
    examples = data.examples(PHOTOS, 32, np.random.default_rng(0))
    network = training.GradeNetwork(examples.summaries)
    list(training.train(network, examples, 40))
    scores = training.score(network, examples)
    assert scores["picture"] < 0.8 * scores["unchanged"]
    np.savez("weights.npz", **network.arrays())
    given = estimation.network_input(examples.summaries[0], whole=True)
    wanted = network(torch.from_numpy(examples.summaries[:1]), torch.ones(1, 1))[0].detach()
    found = estimation._predict(given, Path("weights.npz").resolve())
    assert found == pytest.approx(wanted.numpy(), abs=1e-4)


def test_the_command_writes_weights_like_the_shipped_ones(capsys):
    Path("photos").mkdir()
    for n, pixels in enumerate(PHOTOS):
        save(pixels, f"photos/{n}.png")
    main(["grade", "photos", "-o", "out.npz", "--examples", "4", "--steps", "1"])
    assert "unchanged" in capsys.readouterr().out
    ours, shipped = map(estimation.load_weights, (Path("out.npz").resolve(), estimation.WEIGHTS))
    assert {k: x.shape for k, x in ours.items()} == {k: x.shape for k, x in shipped.items()}
