"""genbits demo"""

from pathlib import Path
from typing import Annotated

from typer import Option

from genbits.cli import options
from genbits.cli.fit import deliver
from genbits.cli.terminal import progress_bar
from genbits.errors import InputError


def demo(
    folder: Annotated[Path, Option(help="Where the model and the page go.")] = Path("genbits-demo"),
    report: options.Report = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
) -> None:
    """Train and certify a classifier on scikit-learn's bundled digits."""
    from genbits.classify.estimator import BottleneckClassifier
    from genbits.files.output import check_outputs

    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Choose another --folder.") from None
    model, report = folder / "digits.safetensors", report or folder / "digits.html"
    check_outputs([model, report])
    with progress_bar() as progress:
        from sklearn.datasets import load_digits

        x, y = load_digits(return_X_y=True, as_frame=True)
        classifier = BottleneckClassifier(beta="auto", random_state=seed).fit(x, y, progress=progress)
    deliver(classifier, "scikit-learn's handwritten digits", model, report, as_json)
