"""Where labels and events are kept between runs."""

from pathlib import Path

import datasets


def cache_folder(cache_dir: str | Path | None) -> Path:
    folder = Path(cache_dir or Path(datasets.config.HF_DATASETS_CACHE) / "hf_storygen").expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    return folder
