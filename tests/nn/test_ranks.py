"""Two real ranks under torchrun, on loopback. Run as a script, this file is the ranks' program."""

import contextlib
import copy
import io
import json
import os
import pickle
import socket
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import torch
from sklearn.datasets import load_wine
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from genbits import Bottleneck, BottleneckClassifier, InputError, load_model
from genbits.cli.app import main
from genbits.nn import ranks, training
from genbits.nn.network import Blueprint, Network
from genbits.nn.schedule import Schedule
from genbits.nn.training import Training

LAYERS = [("ceb", False), ("cdvib", False), ("cdvib-lossy", False), ("cdvib-lossy", True), ("mixture", False)]


def layer_after_steps(prior, published, rows, wrap=lambda layer: layer, ranks_in_all=1, **options):
    """The first seven rows have classes 0 and 1, and the last three have class 2."""
    torch.manual_seed(0)
    layer = Bottleneck(6, 4, 3, prior, centres=2, published=published, **options)
    model, optimiser = wrap(layer), torch.optim.SGD(layer.parameters(), lr=0.1)
    labels = torch.tensor([0, 1, 0, 1, 0, 1, 0, 2, 2, 2])
    for x in torch.randn(5, 10, 6):
        optimiser.zero_grad()
        (model(x[rows], labels[rows])[1] * len(x[rows]) * ranks_in_all / 10).backward()
        optimiser.step()
    return layer.state_dict()


def network_after_steps(distributed):
    """Without noise, and in one batch of 45 rows, so that random draws cannot matter."""
    torch.manual_seed(0)
    x, labels = torch.randn(45, 5).numpy(), np.arange(45) % 3
    network = Network(Blueprint("mlp", (5,), 3, 4, "cdvib-lossy", 1, False))
    schedule, cpu = Schedule("paper", 3, 45, 1e-3, 0.1, kept=0.999), torch.device("cpu")
    in_float32 = mock.patch.object(training, "has_bfloat16", return_value=False)
    with mock.patch("torch.randn_like", torch.zeros_like), in_float32:
        list(run := Training(network, x, labels, beta=0.5, schedule=schedule, device=cpu, distributed=distributed))
    return network.state_dict() | {"unsure": run.unsure}


def on_each_rank():
    rank, found = ranks.place()[0], {}
    rows = slice(7, 10) if rank else slice(0, 7)
    for prior, published in LAYERS:
        found[prior, published] = layer_after_steps(prior, published, rows, DistributedDataParallel, 2)
    found["apart"] = layer_after_steps("cdvib", False, rows, synchronised=False)
    found["network"] = network_after_steps(distributed=True)

    x, y = load_wine(return_X_y=True)
    torch.manual_seed(rank)
    encoder = nn.Sequential(nn.BatchNorm1d(13), nn.Linear(13, 8))
    classifier = BottleneckClassifier(encoder=encoder, epochs=3, distributed=True)
    found["own"] = copy.deepcopy(classifier).fit(x, y).model_.network.state_dict()
    with pytest.raises(InputError) as refusal:
        classifier.set_params(random_state=rank).fit(x, y)
    found["refusal"] = str(refusal.value)
    if rank == 0:
        found["alone"] = BottleneckClassifier(epochs=2).fit(x, y).result_.rows

    np.savez(f"wine{rank}.npz", x=x, y=y)
    command = f"fit wine{rank}.npz --distributed --prior mixture --epochs 20 --out model{rank} --json"
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        main(command.split())
    Path(f"found{rank}").write_bytes(pickle.dumps(found | {"printed": printed.getvalue()}))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    loopback = {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1], "CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, *launch.split(), __file__]
    subprocess.run(command, cwd=folder, env=os.environ | loopback, check=True, timeout=200)
    return folder


@pytest.fixture(scope="module")
def found(folder):
    return [pickle.loads((folder / f"found{rank}").read_bytes()) for rank in range(2)]


@pytest.mark.parametrize(("prior", "published"), LAYERS)
def test_disjoint_classes_in_batches_of_7_and_3_give_the_prior_of_one_process(found, prior, published):
    alone = layer_after_steps(prior, published, slice(None))
    assert alone["prior.means"][2].any()
    for rank in found:
        torch.testing.assert_close(rank[prior, published], alone)


def test_a_layer_or_a_fit_that_is_not_distributed_keeps_to_its_own_rows(found):
    torch.testing.assert_close(found[1]["apart"], layer_after_steps("cdvib", False, slice(7, 10)))
    assert found[0]["alone"] == 178


def test_sharing_each_batch_trains_the_network_of_one_process(found):
    torch.testing.assert_close(found[0]["network"], network_after_steps(distributed=False), atol=1e-4, rtol=1e-3)
    for name in ("network", "own"):
        torch.testing.assert_close(found[0][name], found[1][name], atol=0, rtol=0)


def test_ranks_that_would_train_on_each_others_holdout_rows_are_refused(found):
    assert all("ranks differ" in rank["refusal"] for rank in found)


def test_the_first_rank_alone_prints_and_saves(found, folder):
    bound = json.loads(found[0]["printed"])["error_bound"]
    assert load_model(folder / "model0").certificate_.bound == bound < 0.3
    assert (found[1]["printed"], (folder / "model1").exists()) == ("", False)


def test_distributed_without_torchrun_is_explained():
    with pytest.raises(InputError, match="torchrun"):
        BottleneckClassifier(distributed=True).fit(*load_wine(return_X_y=True))


if __name__ == "__main__":
    with ranks.joined():
        on_each_rank()
