"""The priors against torch's own KL and a row-by-row reading of the paper's appendix D."""

import math

import pytest
import torch
from torch.distributions import Normal, kl_divergence

from genbits.nn import CentrePrior, StandardPrior


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def kl(mean, std, other_mean, other_std):
    return kl_divergence(Normal(mean, std), Normal(other_mean, other_std)).sum(-1)


def test_vib_is_the_kl_to_a_standard_normal():
    mean, std = torch.randn(20, 6), torch.rand(20, 6) + 0.01
    torch.testing.assert_close(StandardPrior().rate(mean, std, None), kl(mean, std, 0.0, 1.0))


@pytest.mark.parametrize("lossy", [False, True])
def test_published_rules_follow_appendix_d(lossy):
    alpha = 0.02
    prior = CentrePrior(3, 4, lossy=lossy, centres=2, step=alpha, published=True).double()
    means, variances = torch.zeros(3, 2, 4).double(), torch.ones(3, 2, 4).double()

    def cost(mean, std, k, r):
        centre_std = variances[k, r].sqrt()
        if lossy:
            return kl(mean, 1.0, means[k, r], 1.0) + kl(0.0, std, 0.0, centre_std)
        return kl(mean, std, means[k, r], centre_std)

    for _ in range(8):
        mean, std, labels = torch.randn(16, 4).double(), torch.rand(16, 4).double() + 0.5, torch.randint(3, (16,))
        slots = [
            (k, min((0, 1), key=lambda r: cost(m, s, k, r))) for m, s, k in zip(mean, std, labels.tolist(), strict=True)
        ]
        for slot in set(slots):
            rows = [row for row, other in enumerate(slots) if other == slot]
            means[slot] = (1 - alpha * len(rows)) * means[slot] + alpha * mean[rows].sum(0)
            variances[slot] = (1 - alpha * len(rows)) * variances[slot] + alpha * std[rows].square().sum(0)
        expected = torch.stack([cost(m, s, *slot) for m, s, slot in zip(mean, std, slots, strict=True)])
        torch.testing.assert_close(prior(mean, std, labels), expected)
        torch.testing.assert_close((prior.means, prior.variances), (means, variances))


def test_the_lossless_remedy_matches_moments_where_the_published_rule_does_not():
    remedied, published = (CentrePrior(1, 2, centres=1, step=1e-3, published=flag) for flag in (False, True))
    std, labels = torch.full((128, 2), 0.1), torch.zeros(128, dtype=torch.long)
    for _ in range(100):
        mean = 3 + torch.randn(128, 2)
        rates = [prior(mean, std, labels).mean() for prior in (remedied, published)]
    assert remedied.variances.flatten().tolist() == pytest.approx([1.01, 1.01], rel=0.1)
    assert rates[0] == pytest.approx(math.log(101), rel=0.1)
    assert rates[1] > 80


@pytest.mark.parametrize("lossy", [False, True])
def test_three_clusters_use_three_centres_though_one_starts_at_1000(lossy):
    prior, clusters = CentrePrior(1, 2, lossy=lossy, centres=3), torch.tensor([[0.0, 10], [10, 0], [-10, -10]])
    prior.means[0, 0], prior.rows_taken[0, 0] = 1000, 50
    for _ in range(150):
        mean = clusters[torch.randint(3, (64,))] + 0.3 * torch.randn(64, 2)
        prior.update(mean, torch.ones(64, 2), torch.zeros(64, dtype=torch.long))
    assert torch.cdist(clusters, prior.means[0]).min(1).values.max() < 0.5


def test_the_mixture_rate_bounds_the_true_kl_and_charges_for_the_choice_of_centre():
    prior = CentrePrior(1, 1, centres=2)
    prior.means[0, :, 0], prior.rows_taken[:] = torch.tensor([-1.0, 12.0]), 1
    mean, std, labels = torch.tensor([[-1.0], [5.0]]), torch.tensor([[1.0], [2.0]]), torch.zeros(2, dtype=torch.long)
    u = torch.linspace(-20, 30, 20_001).double()
    log_p, log_q = Normal(mean, std).log_prob(u), Normal(prior.means[0], 1).log_prob(u).logsumexp(0) - math.log(2)
    exact = torch.trapezoid(log_p.exp() * (log_p - log_q), u)
    assert (prior.mixture_rate(mean, std, labels) >= exact - 1e-5).all()
    assert prior.rate(mean, std, labels)[0] == 0
    assert prior.mixture_rate(mean, std, labels)[0] == pytest.approx(math.log(2))


@pytest.mark.parametrize("lossy", [False, True])
@pytest.mark.parametrize("published", [False, True])
@pytest.mark.parametrize(("classes", "batch"), [(100, 32), (2, 1024)])
def test_every_seen_class_updates_and_variances_stay_positive(classes, batch, published, lossy):
    prior, seen = CentrePrior(classes + 1, 8, lossy=lossy, step=0.01, published=published), set()
    for _ in range(6):
        labels = torch.randint(classes, (batch,))
        seen |= set(labels.tolist())
        assert prior(torch.randn(batch, 8) + 1, torch.full((batch, 8), 1e-3), labels).isfinite().all()
    assert set(prior.means.flatten(1).any(1).nonzero().flatten().tolist()) == seen
    assert (prior.variances > 0).all()
    never_seen = prior.rate(torch.ones(1, 8), torch.ones(1, 8), torch.tensor([classes]))
    assert never_seen.item() == pytest.approx(4)


@pytest.mark.parametrize("lossy", [False, True])
@pytest.mark.parametrize("poison", [math.nan, math.inf, 1e30])
def test_bad_rows_do_not_poison_the_prior(poison, lossy):
    poisoned, clean = CentrePrior(2, 4, lossy=lossy), CentrePrior(2, 4, lossy=lossy)
    for _ in range(10):
        mean, std, labels = torch.randn(20, 4), torch.rand(20, 4) + 0.1, torch.arange(20) % 2
        poisoned.update(torch.full_like(mean, poison), std, labels)
        poisoned.update(mean, torch.full_like(std, math.nan), labels)
        clean.update(mean[:16], std[:16], labels[:16])
        mean[16:, 0] = poison
        poisoned.update(mean, std, labels)
    torch.testing.assert_close(poisoned.state_dict(), clean.state_dict())


@pytest.mark.parametrize("prior", [StandardPrior(), CentrePrior(2, 4), CentrePrior(2, 4, lossy=True)])
@pytest.mark.parametrize("log_variance", [100.0, -400.0])
def test_extreme_variances_give_finite_rates_and_gradients(prior, log_variance):
    raw = torch.full((6, 4), log_variance, requires_grad=True)
    rate = prior(torch.randn(6, 4), (raw / 2).exp(), torch.arange(6) % 2).mean()
    rate.backward()
    assert rate.isfinite()
    assert raw.grad.isfinite().all()
