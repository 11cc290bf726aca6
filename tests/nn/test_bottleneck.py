import copy
import io

import pytest
import torch
from sklearn.datasets import load_digits
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from genbits import Bottleneck, InputError

PRIORS = ["none", "vib", "ceb", "cdvib", "cdvib-lossy", "mixture"]
BY_CLASS = PRIORS[2:]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


class Model(nn.Module):
    def __init__(self, prior, latent=8):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(64, 64), nn.ReLU())
        self.bottleneck = Bottleneck(64, latent, classes=10, prior=prior)
        self.head = nn.Linear(latent, 10)

    def forward(self, x, y):
        latent, rate = self.bottleneck(self.body(x), y)
        return functional.cross_entropy(self.head(latent), y) + 0.01 * rate


def batch(seed, rows=40):
    generator = torch.Generator().manual_seed(seed)
    return torch.randn(rows, 64, generator=generator), torch.randint(10, (rows,), generator=generator)


def take_steps(model, seeds):
    optimiser = torch.optim.SGD(model.parameters(), lr=0.05)
    for seed in seeds:
        torch.manual_seed(seed)
        optimiser.zero_grad()
        model(*batch(seed)).backward()
        optimiser.step()


def gradients(model):
    return [weight.grad for weight in model.parameters()]


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize(("raw_scale", "input_scale"), [(-200, 1), (100, 1), (0, 1e4), (-200, 1e4)])
def test_extreme_scales_give_finite_loss_and_gradients(prior, raw_scale, input_scale):
    model = Model(prior)
    model.bottleneck.linear.bias.data[8:] = raw_scale
    for seed in range(3):
        x, y = batch(seed)
        loss = model(x * input_scale, y)
        loss.backward()
        assert loss.isfinite()
    assert all(gradient.isfinite().all() for gradient in gradients(model))


@pytest.mark.parametrize("prior", PRIORS[1:])
def test_autocast_changes_neither_the_rate_nor_the_centres(prior):
    plain = Bottleneck(64, 8, 10, prior)
    plain.linear.weight.data *= 0.01
    plain.linear.bias.data[:8], plain.linear.bias.data[8:] = 300, -4.2
    halved = copy.deepcopy(plain)
    for seed in range(12):
        before = copy.deepcopy(halved.prior.state_dict())
        with torch.autocast("cpu", torch.bfloat16):
            rate = halved(*batch(seed))[1]
        assert rate.dtype == torch.float32
        assert rate == plain(*batch(seed))[1]
    assert plain.posterior(batch(0)[0])[1].mean().item() == pytest.approx(1e-4, rel=0.1)
    assert prior in ("vib", "ceb") or not torch.equal(before["means"], halved.prior.means)


def test_a_model_cast_to_bfloat16_keeps_its_centres_in_float32():
    model = Model("cdvib-lossy")
    take_steps(model, range(2))
    before = model.bottleneck.prior.means.clone()
    model.bfloat16()
    assert torch.equal(model.bottleneck.prior.means, before)
    x, y = batch(5)
    assert model(x.bfloat16(), y).isfinite()


@pytest.mark.parametrize("prior", PRIORS)
def test_five_steps_save_load_five_steps_equals_ten(prior):
    straight = Model(prior)
    interrupted, file = copy.deepcopy(straight), io.BytesIO()
    take_steps(straight, range(10))
    take_steps(interrupted, range(5))
    torch.save(interrupted.state_dict(), file)
    resumed = Model(prior)
    resumed.load_state_dict(torch.load(io.BytesIO(file.getvalue())), strict=True)
    take_steps(resumed, range(5, 10))
    torch.testing.assert_close(resumed.state_dict(), straight.state_dict(), rtol=0, atol=0)
    assert not any(buffer.requires_grad for buffer in resumed.buffers())


@pytest.mark.parametrize("prior", BY_CLASS)
def test_eval_changes_nothing_and_ignores_labels(prior):
    layer = Bottleneck(64, 8, 10, prior)
    layer(*batch(0))
    before = copy.deepcopy(layer.eval().state_dict())
    x, y = batch(1)
    assert torch.equal(layer(x, y)[0], layer(x)[0])
    torch.testing.assert_close(layer.state_dict(), before, rtol=0, atol=0)


@pytest.mark.parametrize("prior", BY_CLASS)
@pytest.mark.parametrize("reentrant", [False, True])
def test_activation_checkpointing_gives_the_same_gradients_and_centres(prior, reentrant):
    plain = Model(prior)
    checkpointed = copy.deepcopy(plain)
    for seed in range(3):
        x, y = batch(seed)
        torch.manual_seed(seed)
        plain(x, y).backward()
        torch.manual_seed(seed)
        checkpoint(checkpointed, x.requires_grad_(), y, use_reentrant=reentrant).backward()
    torch.testing.assert_close(gradients(checkpointed), gradients(plain))
    torch.testing.assert_close(checkpointed.state_dict(), plain.state_dict())


@pytest.mark.parametrize("prior", BY_CLASS)
def test_the_layer_compiles_as_one_graph_with_the_same_gradients(prior):
    plain = Bottleneck(64, 8, 10, prior)
    twin = copy.deepcopy(plain)
    compiled = torch.compile(twin, backend="aot_eager", fullgraph=True)
    for seed in range(4):
        for layer in (plain, compiled):
            layer(*batch(seed))[1].backward()
    torch.testing.assert_close(gradients(twin), gradients(plain))


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("latent", [8, 64, 512])
def test_no_collapse_in_a_users_own_loop(prior, latent):
    x, y = map(torch.tensor, load_digits(return_X_y=True))
    x, model = x.float() / 16, Model(prior, latent)
    optimiser = torch.optim.Adam(model.parameters(), 3e-3)
    for rows in torch.randint(1400, (400, 64)):
        optimiser.zero_grad()
        model(x[rows], y[rows]).backward()
        optimiser.step()
    logits = model.head(model.bottleneck.eval()(model.body(x[1400:]))[0])
    assert (logits.argmax(1) == y[1400:]).float().mean() > 0.85


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (None, "needs each row's class"),
        (torch.tensor([0, 10]), "from 0 to 9"),
        (torch.tensor([0, -1]), "from 0 to 9"),
        (torch.eye(2), "class indices"),
        (torch.tensor([1]), "one label a row"),
    ],
)
def test_bad_labels_are_named(labels, cause):
    with pytest.raises(InputError, match=cause):
        Bottleneck(64, 8, 10)(torch.zeros(2, 64), labels)
