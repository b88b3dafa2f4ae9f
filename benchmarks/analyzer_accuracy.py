"""The valence analyzer against held-out model labels and against people's votes."""

from collections import Counter
from pathlib import Path

import typer

from hf_storygen import pipeline, read_stories
from hf_storygen.bundled import DEFAULT_ANALYZER
from hf_storygen.corpora.valence_labels import valence_splits


def main(labelled: Path, votes: Path, model: str = DEFAULT_ANALYZER) -> None:
    """LABELLED is ROCStories' training file; VOTES holds stories with a `valence` column made from human votes."""
    analyze = pipeline("story-analysis", model)
    sets = {
        "held-out model labels": valence_splits(read_stories(labelled))["test"],
        "human votes": [story for story in read_stories(votes) if story.valence],
    }
    for name, stories in sets.items():
        pairs = Counter(
            (story.valence, found["valence"]) for story, found in zip(stories, analyze(stories), strict=True)
        )
        right = sum(count for (label, found), count in pairs.items() if label == found)
        decided = sum(count for (_, found), count in pairs.items() if found != "cannotTell")
        majority = max(Counter(story.valence for story in stories).values())
        print(f"{name}: {right / len(stories):.1%} of {len(stories)} (majority {majority / len(stories):.1%})")
        print(f"  where it says happy or sad: {(right - pairs['cannotTell', 'cannotTell']) / decided:.1%} of {decided}")
        for (label, found), count in sorted(pairs.items()):
            print(f"  {label} read as {found}: {count}")


if __name__ == "__main__":
    typer.run(main)
