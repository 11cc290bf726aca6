"""Encoders from the Hugging Face hub. The first run downloads two models of about 90 MB."""

import json
import os

import numpy as np
import pandas as pd
import pytest
import torch
import transformers

from genbits import BottleneckClassifier, InputError, certify, load_model, save_model, verify
from genbits.nn import pretrained

TEXT, IMAGES = "sentence-transformers/all-MiniLM-L6-v2", "facebook/dinov2-small"
ANIMALS = ["dog", "horse", "tiger", "rabbit", "goat", "wolf", "sheep", "otter", "camel", "zebra"]
TOOLS = ["hammer", "wrench", "drill", "chisel", "screwdriver", "spanner", "pliers", "shovel", "crowbar", "mallet"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path_factory.getbasetemp() / "assets"))


def reachable(name):
    try:
        return pretrained.latest(name)
    except InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def sentences(animals, tools):
    starts = ["I saw the", "She drew a", "We found an old", "They bought a", "He lost his", "Look at that", "A small"]
    rows = [(f"{start} {thing}{end}", kind) for kind, things in (("animal", animals), ("tool", tools))
            for thing in things for start in starts for end in (".", " today.")]  # fmt: skip
    return pd.DataFrame(rows, columns=["remark", "kind"]).assign(size=1)


def stripes(rows, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rows)
    waves = np.where(y[:, None, None], *np.indices((12, 12))) // 2 % 2
    return (waves[..., None] * 180 + rng.integers(70, size=(rows, 12, 12, 3))).astype(np.uint8), y


def test_text_is_certified_on_its_meaning(cli):
    release = reachable(TEXT)
    sentences(ANIMALS[:8], TOOLS[:8]).to_csv("known.csv", index=False)
    sentences(ANIMALS[8:], TOOLS[8:]).to_csv("new.csv", index=False)
    found = cli(f"certify known.csv --target kind --test new.csv --encoder {TEXT} --out model --json").json
    assert found["test_error"] < 0.15
    assert found["error_bound"] < 0.45
    assert found["revision"] == release.revision == load_model("model").revision
    assert any("never saw these rows" in line for line in found["assumptions"])
    assert cli("verify model known.csv --json").json["error_bound"] == found["error_bound"]
    assert cli("predict model new.csv --json").json["predictions"][0] == "animal"
    with open("model") as file, open("edited", "w") as edited:
        json.dump(json.load(file) | {"revision": "0" * 40}, edited)
    assert cli("verify edited known.csv").code == 1


def test_fit_reads_text_with_the_encoder(tmp_path):
    release = reachable(TEXT)
    known, new = sentences(ANIMALS[:8], TOOLS[:8]), sentences(ANIMALS[8:], TOOLS[8:])
    classifier = BottleneckClassifier(encoder=TEXT, epochs=20, regularisation="medium")
    save_model(classifier.fit(known.drop(columns="kind"), known["kind"]), tmp_path / "model")
    assert release.assumption in classifier.certificate_.assumptions
    assert load_model(tmp_path / "model").score(new, new["kind"]) > 0.65


def test_text_vectors_are_the_masked_mean_whatever_the_batch():
    release = reachable(TEXT)
    texts = np.array(["a cat", "a much longer sentence about a cat and its many habits", ""], object)
    model, tokenizer = (kind.from_pretrained(TEXT) for kind in (transformers.AutoModel, transformers.AutoTokenizer))
    with torch.no_grad():
        alone = [model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0) for text in texts]
    np.testing.assert_allclose(pretrained.embed(release, texts), np.stack(alone), atol=1e-5)


def test_images_are_certified_fitted_and_cached(monkeypatch, tmp_path):
    release = reachable(IMAGES)
    x, y = stripes(120)
    result = certify(x, y, encoder=IMAGES)
    assert result.train_error < 0.05
    # Rough features are trusted to one part in 2^14 of their length.
    rough, exact = (pretrained.embed(release, x[:8], exact=exact) for exact in (False, True))
    assert abs(rough - exact).max() < 2.0**-14 * np.linalg.norm(exact, axis=1).min() / 10
    with monkeypatch.context() as patch:
        patch.setattr(pretrained, "_encoder", lambda *arguments: pytest.fail("not cached"))
        assert verify(result.model, x, y)
    save_model(BottleneckClassifier(encoder=IMAGES, epochs=10, regularisation="medium").fit(x, y), tmp_path / "model")
    assert load_model(tmp_path / "model").score(x, y) > 0.95


def test_a_folder_is_pinned_by_its_files(tmp_path):
    settings = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1], layer_type="basic")
    torch.manual_seed(0)
    transformers.ResNetModel(settings).save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text("{}")
    x, y = stripes(200)
    model = certify(x, y, encoder=str(tmp_path)).model
    assert "a local folder" in verify(model, x, y).result.sentences[0]
    with pytest.raises(InputError, match="takes images, but these data are text"):
        certify(*(table := sentences(ANIMALS, TOOLS)).pipe(lambda t: (t[["remark"]], t["kind"])), encoder=str(tmp_path))
    with pytest.raises(InputError, match="no column reads as free text"):
        certify(table[["size"]], table["kind"], encoder=str(tmp_path))
    transformers.ResNetModel(settings).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="no longer holds"):
        model.predict(x)


def test_a_folder_cannot_pass_for_a_model_on_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / IMAGES).mkdir(parents=True)
    with pytest.raises(InputError, match="also a folder here"):
        pretrained.embed(pretrained.Release(IMAGES, "0" * 40), stripes(2)[0])
