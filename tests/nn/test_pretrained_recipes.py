"""Each kind of encoder is run as it was meant to be. These are tiny ones with random weights."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch
import transformers as hf

from genbits import BottleneckClassifier, InputError
from genbits.nn import arithmetic, hub, ranks
from genbits.nn.pretrained import embed, latest
from genbits.releases import Release

IMAGES = np.random.default_rng(0).integers(256, size=(3, 16, 16, 3), dtype=np.uint8)
TEXTS = np.array(["red fox", "a red fox runs"], object)
SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
PATCHES = SMALL | {"image_size": 32, "patch_size": 8}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))


@pytest.fixture
def save(tmp_path):
    def saved(config, name="encoder", **files):
        torch.manual_seed(0)
        hf.AutoModel.from_config(config).save_pretrained(folder := tmp_path / name)
        for file, content in (files or {"preprocessor_config": {}}).items():
            (folder / f"{file}.json").parent.mkdir(exist_ok=True)
            (folder / f"{file}.json").write_text(json.dumps(content))
        return str(folder)

    return saved


def with_tokenizer(folder):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "red", "fox", "runs", "query", ":"]
    hf.BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(folder)
    return folder


@pytest.mark.parametrize(
    "config",
    [
        hf.SwinConfig(embed_dim=8, depths=[1, 1], num_heads=[1, 2], image_size=56, window_size=7),
        hf.SiglipVisionConfig(**PATCHES),
        hf.IJepaConfig(**PATCHES),
    ],
    ids=lambda config: config.model_type,
)
def test_an_encoder_with_no_class_token_is_pooled(save, config):
    release, outputs = latest(save(config)), []
    hub.model_of(release).register_forward_hook(lambda model, given, output: outputs.append(output))
    vectors, pooled = embed(release, IMAGES), outputs[0].pooler_output
    np.testing.assert_allclose(vectors, outputs[0].last_hidden_state.mean(1) if pooled is None else pooled, atol=1e-6)
    assert not np.allclose(vectors, outputs[0].last_hidden_state[:, 0], atol=1e-3)


def test_a_masked_autoencoder_sees_every_patch_and_a_random_encoder_is_refused(save):
    release = latest(folder := save(hf.ViTMAEConfig(**PATCHES, initializer_range=0.5)))
    np.testing.assert_allclose(embed(release, IMAGES), embed(release, IMAGES, exact=True), atol=1e-4)
    with pytest.raises(InputError, match="other features on each run"):
        embed(Release(folder, release.revision), IMAGES)


def test_exact_features_are_the_same_on_another_processor(save, tmp_path):
    folder = save(hf.Dinov2Config(**PATCHES, initializer_range=0.5))
    program = "import sys, numpy; from genbits.nn.pretrained import *; x = numpy.load('x.npy')\n"
    program += "numpy.save('found.npy', embed(latest(sys.argv[1]), x, exact=True))"
    np.save(tmp_path / "x.npy", IMAGES)
    plain = os.environ | {"ATEN_CPU_CAPABILITY": "default", "HF_ASSETS_CACHE": str(tmp_path / "empty")}
    subprocess.run([sys.executable, "-c", program, folder], cwd=tmp_path, env=plain, check=True)
    here = embed(latest(folder), IMAGES, exact=True)
    np.testing.assert_allclose(np.load(tmp_path / "found.npy"), here, atol=1e-12, rtol=0)


@pytest.mark.skipif(not hasattr(torch.backends.cudnn, "conv"), reason="torch has no fp32_precision before 2.9")
def test_the_callers_precision_for_a_gpu_is_set_aside_and_kept(request):
    settings = torch.backends.cudnn.conv
    request.addfinalizer(partial(setattr, settings, "fp32_precision", settings.fp32_precision))
    settings.fp32_precision = "ieee"
    with arithmetic.full_precision(torch.device("cuda")):
        assert not torch.backends.cudnn.enabled
    assert torch.backends.cudnn.enabled


def test_the_callers_autocast_changes_nothing(save):
    release = latest(save(hf.Dinov2Config(**PATCHES)))
    with torch.autocast("cpu", torch.bfloat16):
        rough = embed(release, IMAGES)
    np.testing.assert_allclose(rough, embed(release, IMAGES, exact=True), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "files", "prompt", "pool"),
    [
        ("bge", {"1_Pooling/config": {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}}, "", 0),
        ("last", {"1_Pooling/config": {"pooling_mode": "lasttoken"}}, "", -1),
        ("e5-small-v2", {"modules": []}, "query: ", None),
        ("own", {"config_sentence_transformers": {"prompts": {"p": "a "}, "default_prompt_name": "p"}}, "a ", None),
    ],
)
def test_text_gets_the_encoders_own_prompt_and_pooling(save, name, files, prompt, pool):
    folder = with_tokenizer(save(hf.BertConfig(**SMALL, vocab_size=20), name, **files))
    model, tokenizer = hf.AutoModel.from_pretrained(folder), hf.AutoTokenizer.from_pretrained(folder)
    for text, vector in zip(TEXTS, embed(latest(folder), TEXTS), strict=True):
        hidden = model(**tokenizer(prompt + text, return_tensors="pt")).last_hidden_state[0].detach()
        np.testing.assert_allclose(vector, hidden.mean(0) if pool is None else hidden[pool], atol=1e-5)


def test_a_saved_clip_processor_is_read(save):
    config = hf.CLIPConfig(text_config=SMALL, vision_config=PATCHES)
    settings = {"image_mean": [0.4, 0.4, 0.4], "image_std": [0.2, 0.2, 0.2]}
    nested = save(config, "nested", processor_config={"image_processor": settings})
    flat = save(config, "flat", preprocessor_config=settings)
    np.testing.assert_array_equal(embed(latest(nested), IMAGES), embed(latest(flat), IMAGES))


def test_what_an_encoders_files_lack_is_named(save):
    with pytest.raises(InputError, match="lack its tokenizer"):
        embed(latest(save(hf.BertConfig(**SMALL), "text")), TEXTS)
    weights = Path(cut := save(hf.Dinov2Config(**PATCHES), "cut"), "model.safetensors")
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(InputError, match="save its files again"):
        embed(latest(cut), IMAGES)
    Path(cut, "config.json").write_text('{"architecture": "resnet18", "pretrained_cfg": {}}')
    with pytest.raises(InputError, match="timm"):
        embed(latest(cut), IMAGES)


def test_a_gated_model_says_how_to_get_access(monkeypatch):
    monkeypatch.setattr(
        hf.utils, "cached_file", Mock(side_effect=OSError("You are trying to access a gated repo.\nMore"))
    )
    with pytest.raises(InputError, match="hf auth login"):
        latest("owner/closed")


def test_more_ranks_than_gpus_are_refused(monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "0")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with pytest.raises(InputError, match="at most 1"), ranks.joined():
        pass


@pytest.mark.parametrize("shape", [(40, 5), (40, 8, 8)])
def test_torchs_default_type_changes_nothing(shape):
    x, y = np.random.default_rng(0).normal(size=shape), np.arange(40) % 2

    def probabilities():
        return BottleneckClassifier(epochs=1, regularisation="light").fit(x, y).predict_proba(x)

    usual = probabilities()
    torch.set_default_dtype(torch.float64)
    try:
        np.testing.assert_allclose(probabilities(), usual, atol=1e-6)
    finally:
        torch.set_default_dtype(torch.float32)
