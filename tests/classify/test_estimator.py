import copy

import numpy as np
import pytest
import torch
from estimator_checks import parametrize_with_checks
from sklearn.datasets import load_digits, load_iris, make_moons
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn

from genbits import BottleneckClassifier, Estimate, InputError


def quick(**options):
    return BottleneckClassifier(**{"epochs": 20, "regularisation": "medium"} | options)


@parametrize_with_checks([quick()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_in_a_pipeline_and_a_grid_search():
    grid = {"bottleneckclassifier__prior": ["vib", "cdvib"]}
    search = GridSearchCV(make_pipeline(StandardScaler(), quick(epochs=60, tries=2)), grid, cv=2)
    assert search.fit(*load_iris(return_X_y=True)).best_score_ > 0.85
    assert search.best_estimator_[-1].certificate_.bits == 1


@pytest.mark.parametrize("prior", ["none", "vib", "cdvib", "cdvib-lossy"])
@pytest.mark.parametrize("latent", [8, 64, 512])
def test_no_collapse(prior, latent):
    result = quick(prior=prior, latent=latent, epochs=8).fit(*load_digits(return_X_y=True)).result_
    assert result.evaluation.error.value < 0.08
    assert 0 < result.chosen.latent_bits < np.inf
    assert isinstance(result.diagnostic.theorem4, Estimate)


def test_a_higher_beta_buys_fewer_latent_bits():
    result = quick(beta="auto", epochs=8).fit(*load_digits(return_X_y=True)).result_
    bits = [candidate.latent_bits for candidate in result.candidates]
    assert bits == sorted(bits, reverse=True)


def test_defaults_relax_the_regularisation_for_a_curved_boundary():
    result = BottleneckClassifier().fit(*make_moons(600, noise=0.1, random_state=0)).result_
    assert result.regularisation != "strong"
    assert result.evaluation.error.value < 0.03


def test_a_seed_repeats_and_leaves_torchs_state_alone():
    x, y = load_iris(return_X_y=True)
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    first, again, other = (quick(random_state=seed, n_jobs=2).fit(x, y).predict_proba(x) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


def test_every_image_layout_gives_the_same_model():
    flat, y = (part[:400] for part in load_digits(return_X_y=True))
    layouts = [flat, *(flat.reshape(shape) for shape in [(-1, 8, 8), (-1, 8, 8, 1), (-1, 1, 8, 8)])]
    fitted = [quick(encoder="convnet" if x.ndim == 2 else "auto", epochs=4, augment="none").fit(x, y) for x in layouts]
    assert {classifier.result_.encoder for classifier in fitted} == {"convnet"}
    assert fitted[0].result_.evaluation.error.value < 0.2
    for classifier, x in zip(fitted, layouts, strict=True):
        np.testing.assert_allclose(classifier.predict_proba(x), fitted[0].predict_proba(flat), atol=1e-4)
    with pytest.raises(InputError, match="Scale them alike"):
        fitted[0].predict(flat / 16)
    with pytest.raises(InputError, match="Resize"):
        fitted[0].predict(np.ones((2, 9, 9), int))


def test_the_papers_schedule_and_rules_are_reachable():
    x, y = load_digits(return_X_y=True)
    result = quick(schedule="paper", published=True, epochs=6, learning_rate=1e-3).fit(x, y).result_
    assert result.evaluation.error.value < 0.2


def test_a_users_encoder_is_trained_as_a_copy():
    x, y = load_digits(return_X_y=True)
    encoder = nn.Sequential(nn.Conv2d(1, 8, 3), nn.BatchNorm2d(8), nn.ReLU())
    before = copy.deepcopy(encoder.state_dict())
    assert quick(encoder=encoder, epochs=4).fit(x.reshape(-1, 1, 8, 8), y).certificate_.bound < 0.15
    torch.testing.assert_close(encoder.state_dict(), before, rtol=0, atol=0)
    with pytest.raises(InputError, match=r"cannot take a batch of shape \(3, 64\)"):
        quick(encoder=encoder).fit(x, y)


def test_users_encoders_for_tokens_and_for_mixed_tables(plants):
    tokens = np.random.default_rng(0).integers(10, size=(400, 5))
    assert quick(encoder=nn.Embedding(10, 8)).fit(tokens, tokens[:, 2] % 2).certificate_.bound < 0.2
    lazy = nn.Sequential(nn.LazyLinear(32), nn.ReLU())
    assert quick(encoder=lazy).fit(plants.drop(columns="kind"), plants["kind"]).certificate_.bound < 0.2


def test_progress_is_reported_and_nothing_is_printed(capfd):
    calls = []
    quick(epochs=2).fit(*load_iris(return_X_y=True), progress=lambda *call: calls.append(call))
    assert [call[1:] for call in calls] == [(0, 2), (1, 2), (2, 2)]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "options",
    [
        {"prior": "vae"},
        {"beta": -1},
        {"beta": "best"},
        {"prior": "none", "beta": 0.1},
        {"epochs": 0},
        {"delta": 95},
        {"holdout": 1},
        {"device": "cuda:99"},
        {"device": "meta"},
        {"encoder": "resnet"},
        {"random_state": -1},
        {"tries": 0},
    ],
    ids=str,
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        quick(**options).fit(*load_iris(return_X_y=True))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ("none", 0.0)),
        ({"encoder": "cnn4"}, ("vib", 0.025)),
        ({"beta": 0.1}, ("cdvib-lossy", 0.1)),
        ({"published": True}, ("cdvib-lossy", 0.01)),
        ({"encoder": "mlp", "regularisation": "light"}, ("cdvib-lossy", 0.01)),
        ({"prior": "vib"}, ("vib", 0.005)),
    ],
)
def test_the_default_prior_follows_the_encoder_unless_its_options_are_set(options, expected):
    images = np.random.default_rng(0).integers(256, size=(40, 8, 8, 3), dtype=np.uint8)
    result = BottleneckClassifier(epochs=1, **options).fit(images, np.arange(40) % 2).result_
    assert (result.prior, result.chosen.beta) == expected
