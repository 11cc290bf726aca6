import copy

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from genbits import InputError
from genbits.nn import cnn4, hardware, training
from genbits.nn.network import Blueprint, Network
from genbits.nn.pooling import MaxPool
from genbits.nn.schedule import Schedule
from genbits.nn.training import Training

CPU = torch.device("cpu")


@pytest.mark.parametrize("shape", [(3, 32, 32), (1, 9, 12), (2, 8, 7)])
def test_cnn4_is_the_papers_table_1_in_outputs_and_gradients(shape):
    torch.manual_seed(0)
    channels, height, width = shape
    ours = cnn4(*shape).double().to(memory_format=torch.channels_last)
    printed = nn.Sequential(
        *(nn.Conv2d(channels, 8, 5, padding=2), nn.Conv2d(8, 8, 5, padding=2), nn.LeakyReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(8, 16, 3, padding=1), nn.Conv2d(16, 16, 3, padding=1), nn.LeakyReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(16 * (height // 4) * (width // 4), 256), nn.LeakyReLU()),
    ).double()
    printed.load_state_dict(ours.state_dict())
    x = torch.randn(4, *shape).double()
    torch.testing.assert_close(ours(x), printed(x))
    torch.testing.assert_close(
        *(torch.autograd.grad(n(x).square().sum(), list(n.parameters())) for n in (ours, printed))
    )


def test_dropout_blanks_its_share_of_the_dense_layers_inputs_and_keeps_their_mean():
    torch.manual_seed(0)
    dropout, ones = cnn4(3, 8, 8, dropout=0.125)[8], torch.ones(4000, 16, 2, 2)
    masked = dropout(ones)
    torch.testing.assert_close((masked == 0).float().mean(0), torch.full((64,), 0.125), atol=0.025, rtol=0)
    assert masked.mean() == pytest.approx(1, abs=0.003)
    assert dropout.eval()(ones).equal(ones.flatten(1))


def bars(rows=96):
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=rows)
    images = rng.integers(100, size=(rows, 8, 8, 3), dtype=np.uint8)
    images[labels == 1, 3] += 150
    torch.manual_seed(0)
    return Network(Blueprint("cnn4", (8, 8, 3), 2, 4, "cdvib-lossy", 2, False, pixels=(60.0, 60.0))), images, labels


@pytest.mark.parametrize("name", ["one-cycle", "paper"])
def test_the_loop_equals_a_plain_one_with_torchs_optimiser(name, monkeypatch):
    monkeypatch.setattr(training, "has_bfloat16", lambda device: False)
    monkeypatch.setattr(training, "FEWEST_MOVES", 3)
    network, images, labels = bars()
    twin, schedule = copy.deepcopy(network), Schedule(name, 2, 32, 1e-3, 0.5)
    torch.manual_seed(1)
    assert list(Training(network, images, labels, beta=0.1, schedule=schedule, device=CPU)) == [1, 2]

    torch.manual_seed(1)
    optimiser = torch.optim.AdamW(twin.parameters(), betas=schedule.momenta, weight_decay=0.5)
    twin.bottleneck.prior.step *= 2
    for epoch in range(2):
        for index, rows in enumerate(torch.randperm(96).split(32)):
            optimiser.param_groups[0]["lr"], share = schedule.at(epoch + (index + 0.5) / 3)
            y = torch.tensor(labels)[rows]
            twin.bottleneck.prior.train((3 * epoch + index) % 2 == 0)
            latent, rate = twin.bottleneck(twin.features(torch.tensor(images)[rows]), y)
            optimiser.zero_grad()
            (functional.cross_entropy(twin.head(latent), y) + 0.1 * share * rate).backward()
            optimiser.step()
    torch.testing.assert_close(network.state_dict(), twin.state_dict(), atol=1e-4, rtol=1e-3)


def test_seeding_leaves_the_callers_other_devices_alone(monkeypatch):
    monkeypatch.setattr(torch.cuda, "manual_seed_all", lambda seed: pytest.fail("The GPUs were reseeded."))
    before = torch.get_rng_state()
    with hardware.seeded(3, CPU):
        assert torch.rand(2).equal(torch.rand(2, generator=torch.Generator().manual_seed(3)))
    assert torch.get_rng_state().equal(before)


def test_pooling_has_torchs_gradient_on_odd_sizes_and_ties():
    x = torch.randint(3, (2, 5, 7, 9)).float().contiguous(memory_format=torch.channels_last).requires_grad_()
    weights = torch.randn(2, 5, 3, 4)
    torch.testing.assert_close(*(torch.autograd.grad(pool(x), x, weights) for pool in (MaxPool(), nn.MaxPool2d(2))))


def test_schedules():
    cycle, paper = Schedule("one-cycle", 8, 128, 0.1, 0), Schedule("paper", 200, 128, 1e-4, 0)
    assert [cycle.at(epoch) for epoch in (0, 1, 2, 5, 8)] == [(0, 0), (0.05, 0.5), (0.1, 1), (0.05, 1), (0, 1)]
    assert paper.at(2.5) == (1e-4 * 0.97**2, 1)


def test_the_bfloat16_path_learns(monkeypatch):
    monkeypatch.setattr(training, "has_bfloat16", lambda device: True)
    network, images, labels = bars()
    dtypes = set()
    network.encoder.register_forward_hook(lambda layer, given, features: dtypes.add(features.dtype))
    list(Training(network, images, labels, beta=0.01, schedule=Schedule("one-cycle", 10, 32, 3e-3, 0), device=CPU))
    assert dtypes == {torch.bfloat16}
    logits = network.head(network.bottleneck(network.features(torch.tensor(images)))[0])
    assert (logits.argmax(1).numpy() == labels).all()


def test_divergence_is_a_clear_error():
    network, images, labels = bars()
    with pytest.raises(InputError, match="diverged"):
        list(Training(network, images, labels, beta=1, schedule=Schedule("paper", 3, 32, 1e12, 0), device=CPU))


@pytest.mark.parametrize("prior", ["ceb", "mixture"])
def test_a_training_resumed_from_its_state_ends_with_the_same_weights(prior):
    _, images, labels = bars()

    def training():
        network = Network(Blueprint("cnn4", (8, 8, 3), 2, 4, prior, 2, False, pixels=(60.0, 60.0)))
        schedule = Schedule("one-cycle", 3, 32, 3e-3, 0.1)
        return Training(network, images, labels, beta=0.1, schedule=schedule, device=CPU, augment="flip-shift")

    straight = training()
    states = [straight.state() for _ in straight]
    resumed = training()
    resumed.resume(states[0])
    assert list(resumed) == [2, 3]
    np.testing.assert_equal(resumed.network.weights(), straight.network.weights())


@pytest.mark.parametrize("prior", ["vib", "ceb", "cdvib"])
def test_a_deep_encoder_starts_with_a_noisy_latent_unless_published(prior):
    _, images, _ = bars()

    def first_deviation(published):
        network = Network(Blueprint("cnn4", (8, 8, 3), 2, 4, prior, 2, published, pixels=(60.0, 60.0)))
        return network.bottleneck.posterior(network.features(torch.tensor(images)))[1].median().item()

    assert first_deviation(published=False) == pytest.approx(1, abs=0.2)
    assert first_deviation(published=True) < 0.2
