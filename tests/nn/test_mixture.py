"""The mixture and ceb priors against torch's own distributions, and against gradient conditions."""

import math

import pytest
import torch
from torch.distributions import Normal, kl_divergence

from genbits.nn import ClassPrior, MixturePrior


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def batch(rows=30, classes=3, latent=9):
    mean, std = 2 * torch.randn(rows, latent).double(), torch.rand(rows, latent).double() + 0.2
    return mean, std, torch.arange(rows) % classes


def settled_mixture():
    prior = MixturePrior(3, 9, centres=4).double()
    prior.means.normal_()
    prior.variances.uniform_(0.2, 2)
    prior.weights.copy_(torch.randn(3, 4).softmax(1))
    prior.rows_taken.fill_(1e9)
    return prior


def likelihoods(means, variances, mean, std, labels):
    """exp(-K) and exp(-P), from the densities of the perturbed latent and components. s is 1.5 in 9 dimensions."""
    own, theirs = Normal(mean[:, None], math.sqrt(1.5)), Normal(means[labels], math.sqrt(1.5))
    spreads = Normal(0, (std[:, None] ** 2 + 0.5).sqrt()), Normal(0, (variances[labels] + 0.5).sqrt())
    divergence = (kl_divergence(own, theirs) + kl_divergence(*spreads)).sum(2)
    overlap = Normal(means[labels], math.sqrt(3))
    return (-divergence).exp(), (overlap.log_prob(mean[:, None]) - overlap.log_prob(means[labels])).sum(2).exp()


def reference_rate(prior, mean, std, labels):
    pair = likelihoods(prior.means, prior.variances, mean, std, labels)
    return -sum((prior.weights[labels] * part).sum(1).log() for part in pair) / 2


def test_ceb_is_the_kl_to_its_classs_gaussian_and_learns_by_gradient():
    prior, (mean, std, labels) = ClassPrior(3, 9).double(), batch()
    optimiser = torch.optim.SGD(prior.parameters(), lr=0.1)
    prior(mean, std, labels).sum().backward()
    optimiser.step()
    torch.testing.assert_close(prior.means.data, mean.view(10, 3, 9).mean(0))
    expected = kl_divergence(Normal(mean, std), Normal(prior.means[labels], 1)).sum(1)
    torch.testing.assert_close(prior.rate(mean, std, labels), expected)


def test_the_mixtures_rate_and_gradients_are_those_of_its_definition():
    prior, (mean, std, labels) = settled_mixture(), batch()
    leaves = (mean.requires_grad_(), std.requires_grad_())
    rates = prior.rate(mean, std, labels), reference_rate(prior, mean, std, labels)
    torch.testing.assert_close(*rates)
    torch.testing.assert_close(*(torch.autograd.grad(rate.sum(), leaves) for rate in rates))


def test_one_update_is_the_moving_average_of_the_responsibilities():
    prior, (mean, std, labels) = settled_mixture(), batch(3000)
    before = {name: value.clone() for name, value in prior.state_dict().items()}
    joint = [prior.weights[labels] * part for part in likelihoods(prior.means, prior.variances, mean, std, labels)]
    g, p = (part / part.sum(1, keepdim=True) for part in joint)
    prior.update(mean, std, labels)
    for k in range(3):
        rows = labels == k
        pull = (2 * g + p)[rows]
        torch.testing.assert_close(prior.means[k], before["means"][k].lerp((pull / pull.sum(0)).T @ mean[rows], 0.01))
        average = (g[rows] / g[rows].sum(0)).T @ std[rows] ** 2
        torch.testing.assert_close(prior.variances[k], before["variances"][k].lerp(average, 5e-4))
        torch.testing.assert_close(prior.weights[k], before["weights"][k].lerp((g + p)[rows].mean(0) / 2, 0.01))


def test_three_uneven_clusters_are_found_though_one_component_starts_at_1000():
    prior, clusters = MixturePrior(1, 2, centres=3), torch.tensor([[0.0, 10], [10, 0], [-10, -10]])
    prior.means[0, 0], prior.rows_taken[0, 0] = 1000, 50
    shares = torch.tensor([0.6, 0.3, 0.1])
    for _ in range(400):
        mean = clusters[torch.multinomial(shares, 64, replacement=True)] + 0.3 * torch.randn(64, 2)
        prior.update(mean, torch.ones(64, 2), torch.zeros(64, dtype=torch.long))
    distances, nearest = torch.cdist(clusters, prior.means[0]).min(1)
    assert distances.max() < 0.5
    torch.testing.assert_close(prior.weights[0, nearest], shares, atol=0.03, rtol=0)


@pytest.mark.parametrize(("classes", "rows"), [(100, 32), (2, 1024)])
def test_every_seen_class_updates_and_variances_stay_positive(classes, rows):
    prior, seen = MixturePrior(classes + 1, 8), set()
    for _ in range(6):
        labels = torch.randint(classes, (rows,))
        seen |= set(labels.tolist())
        assert prior(torch.randn(rows, 8) + 1, torch.full((rows, 8), 1e-6), labels).isfinite().all()
    assert set(prior.means.flatten(1).any(1).nonzero().flatten().tolist()) == seen
    assert (prior.variances > 0).all()
    assert prior.rate(torch.ones(1, 8), torch.ones(1, 8), torch.tensor([classes])).isfinite()


@pytest.mark.parametrize("poison", [math.nan, math.inf, 1e30])
def test_bad_rows_do_not_poison_the_mixture(poison):
    poisoned, clean = MixturePrior(2, 4), MixturePrior(2, 4)
    for _ in range(10):
        mean, std, labels = torch.randn(20, 4), torch.rand(20, 4) + 0.1, torch.arange(20) % 2
        poisoned.update(torch.full_like(mean, poison), std, labels)
        clean.update(mean[:16], std[:16], labels[:16])
        mean[16:, 0] = poison
        poisoned.update(mean, std, labels)
    torch.testing.assert_close(poisoned.state_dict(), clean.state_dict())
