"""A pickle runs code as it loads. Under whatever name one is handed in, it is refused unopened."""

import json
import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from commands import COMMANDS, tables, write_inputs


class Trap:
    def __reduce__(self):
        return open, ("sprung", "w")


@pytest.fixture(autouse=True)
def _traps(cli):
    for name in ("trap.pkl", "trap.csv", "trap.parquet", "trap.xlsx", "bare.npy", "bare.npz", "trap.model"):
        Path(name).write_bytes(pickle.dumps(Trap()))
    np.save("objects.npy", np.array([[Trap()]]))
    np.savez("objects.npz", x=np.array([[Trap()]]), y=[0], kind=[0])
    with zipfile.ZipFile("member.npz", "w") as archive:
        archive.writestr("x.npy", pickle.dumps(Trap()))
    torch.save(Trap(), "torch.model")
    yield
    assert not Path("sprung").exists()


def test_the_trap_works():
    pickle.loads(Path("trap.pkl").read_bytes()).close()
    Path("sprung").unlink()


@pytest.mark.parametrize(
    "command", ["fit", "sweep", "certify", "audit --learner 1nn", "features", "tree", "cluster", "rank"]
)
def test_as_data(cli, command):
    for file in sorted(Path().iterdir()):
        cli(command, file).assert_refused(file.name)


def test_as_a_model_or_beside_one(cli):
    traps = sorted(Path().iterdir())
    write_inputs(Path(), tables(str))
    for file in traps:
        for line in ("predict {} rows.csv", "verify {} rows.csv", "predict coded.model {}", "shift first.csv {}"):
            cli(line.format(file)).assert_refused(file.name)


def test_as_a_checkpoint(cli):
    tables(str)["rows.csv"].to_csv("rows.csv", index=False)
    line = f"{COMMANDS['sweep'].line} --checkpoints kept"
    assert cli(line).code == 0
    for checkpoint in Path("kept").iterdir():
        shutil.copy("torch.model", checkpoint)
    cli(line).assert_refused("damaged")


@pytest.mark.parametrize("trap", ["weights", "code"])
def test_in_an_encoders_folder(cli, monkeypatch, trap):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(Path("assets").resolve()))
    folder = shutil.copytree(Path(__file__).parents[1] / "files/stored/v2-encoder", Path("encoder"))
    if trap == "weights":
        (folder / "model.safetensors").unlink()
        shutil.copy("torch.model", folder / "pytorch_model.bin")
    else:
        (folder / "own.py").write_text("open('sprung', 'w')")
        own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
        (folder / "config.json").write_text(json.dumps(own))
    np.savez("images.npz", x=np.random.default_rng(0).integers(256, size=(40, 8, 8), dtype=np.uint8), y=[0, 1] * 20)
    cli("certify images.npz --encoder ./encoder").assert_refused("Cannot load the encoder")
