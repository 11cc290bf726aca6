"""genbits demo"""

from pathlib import Path
from typing import Annotated

from typer import Option

from genbits.cli import options
from genbits.cli.fit import deliver
from genbits.cli.terminal import progress_bar, say
from genbits.errors import InputError


def demo(
    folder: Annotated[Path, Option(help="Where the model and the page go.")] = Path("genbits-demo"),
    report: options.Report = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
) -> None:
    """Show a certified classifier and a tree, on bundled data."""
    from genbits.classify.estimator import BottleneckClassifier
    from genbits.files.output import check_outputs, write_atomically
    from genbits.report.pages import html_report
    from genbits.spaces.trees.analysis import spanning_tree

    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Choose another --folder.") from None
    model, report = folder / "digits.safetensors", report or folder / "digits.html"
    tree_report = folder / "tree.html"
    check_outputs([model, report, tree_report])
    with progress_bar() as progress:
        from sklearn.datasets import load_breast_cancer, load_digits

        x, y = load_digits(return_X_y=True, as_frame=True)
        classifier = BottleneckClassifier(beta="auto", random_state=seed).fit(x, y, progress=progress)
        tree = spanning_tree(load_breast_cancer(as_frame=True).data, seed=seed, progress=progress)
    write_atomically({tree_report: html_report(tree, "scikit-learn's breast cancer measurements").encode()})
    deliver(classifier, "scikit-learn's handwritten digits", model, report, as_json)
    if not as_json:
        say(["", "The correlation tree of 30 measurements of breast tumours:", str(tree), tree.capacity_sentence])
        say([f"Its page is at {tree_report.resolve()}"])
