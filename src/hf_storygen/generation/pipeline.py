"""What the three pipelines share."""

from pathlib import Path
from typing import Any

from transformers import Pipeline

from ..models import push_to_hub


class StoryPipeline(Pipeline):
    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_feature_extractor = _load_video_processor = False

    def save_pretrained(self, save_directory: str | Path) -> None:
        """The model and its tokenizer. transformers would also copy this file, which cannot run alone."""
        from ..publishing.model import save_loaded

        save_loaded(self.model, self.tokenizer, Path(save_directory))

    def push_to_hub(self, repo_id: str, **options: Any) -> str:
        return push_to_hub(self.model, repo_id, tokenizer=self.tokenizer, **options)
