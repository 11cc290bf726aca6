import numpy as np
import pytest
from PIL import Image

from genbits import InputError, read_dataset


def save(image, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)


def test_images_of_every_mode_keep_their_brightness(tmp_path):
    save(Image.new("RGB", (50, 20), (100, 100, 100)), tmp_path / "a/1.PNG")
    save(Image.new("L", (5, 5), 100), tmp_path / "a/deeper/2.jpg")
    save(Image.fromarray(np.full((9, 9), 100 * 257, np.uint16)), tmp_path / "b/3.png")
    save(Image.new("RGBA", (9, 9), (100, 100, 100, 255)), tmp_path / "b/4.webp", lossless=True)
    (tmp_path / "b/notes.txt").write_text("hello")
    (tmp_path / "b/._3.png").write_text("a resource fork")
    data = read_dataset(tmp_path)
    assert data.x.shape == (4, 32, 32, 3)
    assert (data.x == 100).all()
    assert data.y.tolist() == ["a", "a", "b", "b"]
    assert "'notes.txt'" in data.notes[0]


def test_faint_16_bit_images_keep_their_detail(tmp_path):
    save(Image.fromarray(np.full((8, 8), 50, np.uint16)), tmp_path / "a/1.tif")
    np.testing.assert_allclose(read_dataset(tmp_path).x, 50 / 257, rtol=1e-5)


def test_a_photo_is_turned_upright(tmp_path):
    pixels, exif = np.zeros((8, 8), np.uint8), Image.Exif()
    pixels[0], exif[0x0112] = 255, 3
    save(Image.fromarray(pixels), tmp_path / "a/1.png", exif=exif)
    assert (read_dataset(tmp_path, image_size=8).x[0, -1] == 255).all()


def test_train_and_test_subfolders_are_not_classes(tmp_path):
    for name in ("Training/cat", "Training/dog", "seg_test/dog", "docs"):
        save(Image.new("L", (8, 8)), tmp_path / name / "1.png")
    data = read_dataset(tmp_path)
    assert (data.y.tolist(), data.test[1].tolist()) == (["cat", "dog"], ["dog"])


def test_a_broken_or_loose_image_is_named(tmp_path):
    save(Image.new("L", (8, 8)), tmp_path / "a/1.png")
    (tmp_path / "a/2.png").write_text("no image")
    with pytest.raises(InputError, match=r"2\.png"):
        read_dataset(tmp_path)
    (tmp_path / "a/2.png").rename(tmp_path / "loose.png")
    with pytest.raises(InputError, match=r"loose\.png has no class"):
        read_dataset(tmp_path)


@pytest.mark.parametrize("y", [[0, 1, 1], [[0], [1], [1]], [0.0, 1.0, 1.0], [[1, 0], [0, 1], [0, 1]]])
def test_label_arrays(tmp_path, y):
    np.savez(tmp_path / "data.npz", X_train=np.ones((3, 2)), y_train=y, X_test=np.zeros((3, 2)), y_test=y)
    data = read_dataset(tmp_path / "data.npz")
    assert list(map(str, data.y)) == list(map(str, data.test[1])) == ["0", "1", "1"]


def test_an_npz_is_never_unpickled(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    np.savez(tmp_path / "data.npz", x=np.array([Trap()]), y=[0])
    with pytest.raises(InputError, match="array 'x'"):
        read_dataset(tmp_path / "data.npz")
    assert not (tmp_path / "sprung").exists()
