"""Results to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Iterator
from typing import Any

BAD_INPUT = 2


def show(result: dict[str, Any], text: str, as_json: bool, first: bool) -> None:
    print(json.dumps(result) if as_json else text if first else f"\n{text}", flush=True)


def with_progress(results: Iterator[Any], total: int | None, unit: str) -> Iterator[Any]:
    """A bar on standard error, when that is a terminal and the results go elsewhere."""
    from tqdm import tqdm

    return tqdm(results, total=total, unit=f" {unit}", disable=total == 1 or sys.stdout.isatty() or None)


def complain(error: object) -> None:
    print(f"storygen: {error}", file=sys.stderr)
