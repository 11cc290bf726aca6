import copy

import numpy as np
import pytest
import torch
from torch.nn import functional

from genbits import BottleneckClassifier, InputError
from genbits.nn import Convnet, inference, skipping
from genbits.nn.convnet import layers
from genbits.nn.network import Blueprint, Network
from genbits.nn.optimisers import Muon, evened
from genbits.nn.schedule import Schedule
from genbits.nn.training import Training
from genbits.tasks.fit.recipes import for_convnet
from genbits.tasks.fit.variations import harmless_augmentation

CPU = torch.device("cpu")


def strokes(rows, leaning, seed=0):
    """Two classes on noise: strokes that lean left or right, or else strokes that stand or lie."""
    rng = np.random.default_rng(seed)
    labels, images = rng.integers(2, size=rows), rng.integers(80, size=(rows, 10, 10, 1), dtype=np.uint8)
    along = np.arange(4)
    for image, label, (top, left) in zip(images, labels, rng.integers(1, 6, size=(rows, 2)), strict=True):
        down, across = (along, along[:: 1 - 2 * label]) if leaning else (along * label, along * (1 - label))
        image[top + down, left + across] = 255
    return images, labels


def small_network(**options):
    torch.manual_seed(0)
    return Network(Blueprint("convnet", (10, 10, 1), 2, 4, "none", 1, False, 16, pixels=(50.0, 50.0), **options))


@pytest.mark.parametrize("features", [16, 128])
@pytest.mark.parametrize("shape", [(1, 4, 4), (3, 32, 32), (1, 28, 28), (2, 5, 301), (4, 97, 131), (3, 260, 259)])
def test_it_takes_any_size_and_the_budgets_formula_counts_its_real_layers(shape, features):
    network, seen = Convnet(*shape, features), []
    for module in network:
        if isinstance(module, torch.nn.Conv2d):
            module.register_forward_hook(lambda _, x, y: seen.append((x[0].shape[1], y.shape[1], y[0, 0].numel())))
    network.whiten(torch.randn(2, *shape))
    assert network(torch.randn(1, *shape)).shape == (1, features)
    assert seen == [layer[:3] for layer in layers(*shape, features)]


def test_the_first_layer_whitens_the_patches():
    torch.manual_seed(0)
    images, network = torch.randn(300, 3, 12, 12).cumsum(2).cumsum(1), Convnet(3, 12, 12)
    network.whiten(images)
    components = network[0](images)[:, :12].transpose(0, 1).flatten(1)
    torch.testing.assert_close(components @ components.T / components.shape[1], torch.eye(12), atol=5e-3, rtol=0)


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="needs torch 2.9")
def test_muon_evens_out_singular_values_and_steps_as_torchs_does():
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(4, 18), full_matrices=False)
    values = left.T @ evened(left * torch.tensor([10, 5, 1, 0.5]) @ right, torch.float32) @ right.T
    torch.testing.assert_close(values, torch.eye(4), atol=0.35, rtol=0)

    weight = torch.randn(4, 2, 3, 3).contiguous(memory_format=torch.channels_last)
    twin, ours = weight.flatten(1).clone(), Muon([weight], 2, halved=False)
    theirs = torch.optim.Muon([twin], lr=0.2, weight_decay=0, momentum=Muon.MOMENTUM, ns_steps=3)
    for gradient in torch.randn(3, *weight.shape):
        weight.grad, twin.grad = gradient.clone(), gradient.flatten(1)
        twin *= 2 / twin.norm()
        ours.step(0.1)
        theirs.step()
    torch.testing.assert_close(weight.flatten(1), twin, atol=0.015, rtol=0)


def test_a_short_budget_skips_some_of_many_rows_and_trains_on_no_more_than_it_buys():
    def passes(rows, budget):
        schedule = for_convnet((32, 32, 3), rows, budget).schedule
        whole = min(schedule.epochs, skipping.WHOLE_EPOCHS)
        return whole + schedule.kept * (schedule.epochs - whole), schedule.kept

    (few, half), (more, _) = passes(45_000, 105), passes(45_000, 115)
    assert (more / few, half) == (pytest.approx(1.1), pytest.approx(0.55, abs=0.05))
    assert passes(45_000, 10**5) == (40, 1)
    assert passes(5000, 20)[1] == 1
    assert all(0.5 <= passes(rows, budget)[1] <= 1 for rows in range(9000, 50_000, 3000) for budget in range(5, 60))


def test_a_budget_buys_epochs_and_then_width_and_few_rows_stay_small():
    def size(rows, budget, shape=(32, 32, 3)):
        recipe = for_convnet(shape, rows, budget)
        return recipe.features, recipe.schedule.epochs

    sizes = [size(45_000, budget) for budget in (1, 20, 60, 120, 600, 3000)]
    assert sizes == sorted(set(sizes))
    assert (sizes[0], size(200, 10**6)) == ((64, 1), (64, 40))
    assert size(45_000, 120, (224, 224, 3)) < size(45_000, 120)


@pytest.mark.parametrize(("leaning", "augment"), [(True, "shift"), (False, "flip-shift")])
def test_images_are_mirrored_only_where_that_keeps_their_class(leaning, augment):
    classifier = BottleneckClassifier(epochs=3).fit(*strokes(300, leaning))
    images, labels = strokes(200, leaning, seed=1)
    assert (classifier.result_.encoder, classifier.result_.augment) == ("convnet", augment)
    assert classifier.score(images, labels) > 0.95
    assert np.allclose(classifier.predict_proba(images), classifier.predict_proba(images[:, :, ::-1])) != leaning


def test_one_lopsided_class_of_many_a_class_by_position_or_a_scout_that_knows_nothing_stop_a_variation():
    labels = np.arange(2000) % 100
    images = np.zeros((2000, 8, 8, 1), int) + labels[:, None, None, None]
    noise = np.random.default_rng(0).random((2000, 100)) / 100

    def chosen(read):
        return harmless_augmentation(lambda x: np.eye(101)[read(x[..., 0]), :100] + noise, (images, labels))

    assert chosen(lambda x: x[:, 3, 3]) == "flip-shift"
    assert chosen(lambda x: np.full(len(x), 100)) == "shift"
    images[labels == 7, :, 4:] = 8
    assert chosen(lambda x: x[:, 3, 3]) == "shift"
    images[:, :3] = 100
    assert chosen(lambda x: x[:, 3, 3]) == "none"


def test_tempering_finds_a_known_temperature_and_changes_no_answer():
    network, (images, _) = small_network(), strokes(3000, leaning=True)
    with torch.no_grad():
        network.head.weight *= 30
    truth = inference.run(network, images).probabilities
    labels = (np.random.default_rng(0).random(3000) < truth[:, 1]).astype(int)
    with torch.no_grad():
        for weight in network.head.parameters():
            weight /= 2
    assert abs(inference.run(network, images).probabilities - truth).max() > 0.1
    inference.temper(network, images, labels)
    tempered = inference.run(network, images).probabilities
    np.testing.assert_allclose(tempered, truth, atol=0.03)
    assert (tempered.argmax(1) == truth.argmax(1)).all()


def test_smoothing_leaves_probabilities_bold_and_a_resumed_training_ends_the_same():
    images, labels = strokes(400, leaning=False)
    start, schedule = small_network(mirrored=True), Schedule("one-cycle", 4, 32, 0.01, 0.05, muon_gain=10, kept=0.5)

    def training():
        options = {"beta": 0, "schedule": schedule, "device": CPU, "augment": "flip", "smoothing": 0.4}
        return Training(copy.deepcopy(start), images, labels, **options)

    straight, resumed = training(), training()
    resumed.resume([straight.state() for _ in straight][1])
    assert list(resumed) == [3, 4]
    np.testing.assert_equal(resumed.network.weights(), straight.network.weights())
    # The smoothed labels themselves ask for 0.8.
    assert inference.run(straight.network, images).probabilities[np.arange(400), labels].mean() > 0.87


def test_skipping_keeps_each_classs_hardest_rows_and_its_share_and_forgets_no_row():
    torch.manual_seed(0)
    labels = (torch.rand(1000) < 0.1).long()
    unsure = torch.rand(1000) + labels
    draws = [skipping.rows_kept(unsure, labels, 0.5) for _ in range(100)]
    assert {len(rows.unique()) for rows in draws} == {500}
    often = torch.bincount(torch.cat(draws)) / 100
    for own in (labels == 0, labels == 1):
        assert often[own].mean() == pytest.approx(0.5, abs=0.02)
        assert (often[own & (unsure > unsure[own].quantile(0.65))] == 1).all()
        assert 0 < often[own].min() <= often[own & (unsure < unsure[own].median())].max() < 0.5


def test_doubt_sees_through_wrong_labels_to_the_true_classes_probabilities():
    rng = np.random.default_rng(0)
    true = rng.integers(3, size=3000)
    x, labels = np.eye(3)[true], np.where(rng.random(3000) < 0.45, rng.integers(3, size=3000), true)

    def belief(doubt):
        classifier = BottleneckClassifier(
            doubt=doubt, prior="none", epochs=5, regularisation="light", trust_repeats=True
        )
        return classifier.fit(x, labels).predict_proba(np.eye(3)).diagonal()

    np.testing.assert_allclose(belief(0), 0.7, atol=0.08)
    assert (belief(0.45) > 0.94).all()


def test_balanced_smoothing_does_not_hand_every_row_to_the_rare_class():
    labels = (np.arange(1000) % 50 == 0).astype(int)
    x = functional.one_hot(torch.tensor(labels)).numpy() + np.random.default_rng(0).normal(0, 0.1, (1000, 2))
    classifier = BottleneckClassifier(balanced=True, smoothing=0.2, epochs=10, regularisation="light").fit(x, labels)
    assert classifier.score(x, labels) > 0.98


def test_the_papers_options_keep_the_papers_network_and_a_budget_is_for_the_convnet_alone():
    images, labels = strokes(30, leaning=True)
    assert BottleneckClassifier(schedule="paper", epochs=1).fit(images, labels).result_.encoder == "cnn4"
    assert BottleneckClassifier(augment="none", epochs=1).fit(images, labels).result_.augment is None
    with pytest.raises(InputError, match="convnet alone"):
        BottleneckClassifier(encoder="cnn4", budget=20).fit(images, labels)
    with pytest.raises(InputError, match="budget"):
        BottleneckClassifier(budget=0).fit(images, labels)


def test_a_file_cannot_ask_for_a_network_larger_than_its_weights():
    network = small_network()
    weights = sum(array.size for array in network.weights().values())
    assert network.blueprint.is_backed_by(weights)
    for change in ({"features": 400}, {"shape": (10, 10, 10**6)}, {"shape": (100,)}, {"pixels": None}):
        assert not Blueprint(**vars(network.blueprint) | change).is_backed_by(weights)
