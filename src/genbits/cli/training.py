"""The options that `fit` and `sweep` share."""

from typing import Annotated

from typer import Option

PRIORS = "none, vib, ceb, cdvib, cdvib-lossy or mixture"

Encoder = Annotated[str, Option(metavar="NAME", help="auto, mlp, cnn4, or a Hugging Face name or folder.")]
Latent = Annotated[int | None, Option(metavar="N", help="The latent's width.")]
Epochs = Annotated[int | None, Option(metavar="N", help="Passes over the training rows.")]
BatchSize = Annotated[int | None, Option(metavar="N", help="Rows a step.")]
LearningRate = Annotated[float | None, Option(metavar="X", help="The peak learning rate.")]
Regularisation = Annotated[str, Option(metavar="NAME", help="For mlp: light, medium, strong or auto.")]
Schedule = Annotated[str | None, Option(metavar="NAME", help="one-cycle or paper.")]
Published = Annotated[bool, Option("--published", help="The paper's initial weights and centre updates.")]
Augment = Annotated[str | None, Option(metavar="NAME", help="For images: flip, shift or flip-shift.")]
