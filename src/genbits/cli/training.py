"""The options that `fit` and `sweep` share."""

from typing import Annotated

from typer import Option

from genbits.cli import options
from genbits.cli.groups import OptionGroup

PRIORS = "none, vib, ceb, cdvib, cdvib-lossy or mixture"
Schedule = Annotated[str | None, Option(metavar="NAME", help="one-cycle or paper.")]


class Network(OptionGroup):
    encoder: Annotated[
        str,
        Option(
            metavar="NAME",
            help="auto, mlp, convnet, cnn4, or a Hugging Face name or folder.",
            callback=options.encoder_name,
        ),
    ] = "auto"
    latent: Annotated[int | None, Option(metavar="N", help="The latent's width.")] = None
    epochs: Annotated[int | None, Option(metavar="N", help="Passes over the training rows.")] = None
    batch_size: Annotated[int | None, Option(metavar="N", help="Rows per step.")] = None
    learning_rate: Annotated[float | None, Option(metavar="X", help="The peak learning rate.")] = None
    regularisation: Annotated[str, Option(metavar="NAME", help="For mlp: light, medium, strong or auto.")] = "auto"
    schedule: Schedule = "one-cycle"
    published: Annotated[bool, Option("--published", help="The paper's initial weights and centre updates.")] = False
    augment: Annotated[str | None, Option(metavar="NAME", help="For images: none, flip, shift or flip-shift.")] = None
    smoothing: Annotated[float | None, Option(metavar="SHARE", help="Label smoothing; 0.2 for convnet.")] = None
    doubt: Annotated[float, Option(metavar="SHARE", help="The chance that a training label is arbitrary.")] = 0.0
    budget: Annotated[
        float | None, Option(metavar="SECONDS", help="For convnet: its size, as time on two cores; usually 120.")
    ] = None


class Learning(OptionGroup):
    balanced: options.Balanced = False
    trust_repeats: options.TrustRepeats = False
    keep: options.Keep = None
    date_order: options.DateOrder = None
    device: options.Device = "auto"


class Training(Learning, Network):
    pass
