"""Options that several commands share."""

from typing import Annotated

from typer import Argument, Option

Model = Annotated[str, Option(help="A bundled name, a folder or a Hub id.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
TextColumn = Annotated[str | None, Option(help="The column that holds the story.")]
Data = Annotated[list[str], Option(metavar="PATH...", help="Story files, or Hub data sets.")]
# An option takes one value, and the rest land here.
MorePaths = Annotated[list[str] | None, Argument(hidden=True, metavar="")]
Public = Annotated[bool, Option("--public", help="Publish for all to see. By default it is private.")]
Judge = Annotated[str, Option(help="The classifier that says whether an ending is as asked.")]
