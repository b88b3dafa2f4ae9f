"""The commands that show models to others."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import Public


def push(
    source: Annotated[str, Argument(help="A model, a built data set, `all` for the bundled models, or `space`.")],
    repo_id: Annotated[str, Argument(help="As owner/name; with `all`, the owner alone.")],
    public: Public = False,
    dry_run: Annotated[Path | None, Option(metavar="DIR", help="Write the repository here instead.")] = None,
    labels_only: Annotated[bool, Option("--labels-only", help="Leave a data set's text out.")] = False,
    license: Annotated[str | None, Option(help="The card's licence, by its Hub id, such as cc-by-4.0.")] = None,
    realiser: Annotated[str | None, Option(help="The Hub id of the realiser that a plot model is to name.")] = None,
) -> None:
    """Publish on the Hugging Face Hub, in one commit a repository."""
    from ..publishing.push import push as run

    places = run(
        source, repo_id, public=public, dry_run=dry_run, labels_only=labels_only, license=license, realiser=realiser
    )
    for place in places:
        print(f"Wrote {place}" if dry_run else f"Published {'publicly' if public else 'privately'} at {place}")


def demo(
    host: Annotated[str, Option(help="By default only this machine can connect.")] = "127.0.0.1",
    port: Annotated[int | None, Option(min=1, max=65535, help="By default the first free one from 7860.")] = None,
) -> None:
    """Write, compare, analyze and plot in a web page."""
    from ..web.app import demo as run

    run(host=host, port=port)
