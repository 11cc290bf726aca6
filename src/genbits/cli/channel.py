"""genbits channel"""

from typing import Annotated

from typer import Argument, Option

from genbits.cli import options
from genbits.cli.outputs import deliver
from genbits.cli.terminal import progress_bar

_SPACES = {"tree": "trees", "partition": "partitions", "cluster": "partitions", "order": "orders", "rank": "orders"}


def channel(
    space: Annotated[str, Argument(help="trees, partitions or orders.")] = "trees",
    size: Annotated[int | None, Option(metavar="N", help="Vertices, objects or items, from 3 to 9.")] = None,
    noise: Annotated[float | None, Option(metavar="SD", help="Of each cost, in each version.")] = None,
    clusters: Annotated[int | None, Option(metavar="K", help="For partitions; by default 4.")] = None,
    pairs: Annotated[int | None, Option(metavar="N", help="How many pairs of noisy versions to simulate.")] = None,
    report: options.Report = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
) -> None:
    """Show that capacity is a channel's rate, by sending messages through simulated noise."""
    from genbits.files.output import check_outputs

    check_outputs([report])
    from genbits.tasks.channel.simulations import simulate_channel

    space = _SPACES.get(space.lower(), space.lower())
    with progress_bar() as progress:
        result = simulate_channel(
            space, size=size, noise=noise, clusters=clusters, pairs=pairs, seed=seed, progress=progress
        )
    deliver(result, f"the channel of {space}", report, as_json)
