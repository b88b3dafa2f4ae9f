"""The `storygen` command. Heavy imports wait inside the commands, so that help and typos are answered at once."""

import io
import logging
import sys

import typer

from ..errors import InputError
from . import measuring, plots, publishing, stories, training
from .output import BAD_INPUT, complain

app = typer.Typer(
    help="Stories that always follow your storyline and ending.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for _command in (
    stories.write,
    stories.analyze,
    stories.retrieve,
    plots.plot,
    plots.eventify,
    plots.adapt,
    plots.lexicon,
    training.build,
    training.train,
    publishing.push,
    publishing.demo,
    measuring.evaluate,
    measuring.sheets,
    measuring.ratings,
    measuring.reproduce,
):
    app.command()(_command)


def main() -> None:
    from ..networks.plot.events import PlotError
    from ..networks.story.request import RequestError

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a keyword may be in any script, whatever the locale
    logger = logging.getLogger("hf_storygen")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    # It logs each retry, and the failure is explained once.
    logging.getLogger("huggingface_hub.utils._http").setLevel(logging.ERROR)
    try:
        app(prog_name="storygen")
    except (InputError, PlotError, RequestError) as error:
        complain(error)
        sys.exit(BAD_INPUT)
