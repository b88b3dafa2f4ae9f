"""A model's card, from its recipe, its validation and, for a bundled model, its measured results.

To renew the bundled models' cards: python -m hf_storygen.publishing.model_card model_cards
"""

import json
import re
import sys
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ..bundled import MODELS, model_names
from ..corpora.files import read_text
from ..errors import InputError
from ..evaluation.markdown import page, table
from ..loading import backbone_of, read_settings
from .names import is_hub_id, portable_settings

CARD_FILE = "README.md"
_OWNER = "your-name"
_SHARE_ALIKE = "cc-by-sa-4.0"
_SIZES = ("vocab_size", "embedding_size", "hidden_size", "num_hidden_layers")
_KIND_OF_NETWORK = {
    **dict.fromkeys(["story_lstm", "storyline_lstm"], "lstm"),
    **dict.fromkeys(["event_succession", "skipping_rnn"], "plot-part"),
    **{"valence_bilstm": "analyzer", "plot": "plot", "word_chain": "chain"},
}


@cache
def texts(name: str) -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text("utf-8"))


def own_card(folder: Path) -> Any:
    """As its owner may have edited it. It is empty if there is none."""
    file = folder / CARD_FILE
    text = read_text(file).strip() + "\n" if file.exists() else ""
    try:
        if not text.startswith("---"):
            return ModelCard(f"---\n{{}}\n---\n{text}")
        if not re.search(r"\n---\s*\n", text):
            raise ValueError("no line of --- closes it")
        return ModelCard(text)
    except (ValueError, yaml.YAMLError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"The metadata at the top of {file} is not valid: {reason} Mend it, or delete it.") from error


def for_repository(card: str, repo_id: str) -> str:
    """With examples that load this repository."""
    return re.sub(r'^repo = ".*"$', f'repo = "{repo_id}"', card, flags=re.MULTILINE)


def bundled_card(name: str) -> str:
    return model_card(MODELS / name, name, texts("bundled_models")[name])


def model_card(folder: Path, name: str, facts: dict[str, Any] | None = None) -> str:
    name = re.sub(r"\W+", "-", name, flags=re.ASCII).strip("-") or "model"
    settings, backbone = portable_settings(read_settings(folder)), backbone_of(folder)
    config = {} if backbone else json.loads((folder / "config.json").read_text("utf-8"))
    kind = texts("model_kinds")[_kind(settings, config)]
    facts, recipe = facts or {}, settings.get("recipe", {})
    if recipe.get("base") or recipe.get("language_model"):  # which brings its own sizes
        recipe = {key: value for key, value in recipe.items() if key not in _SIZES}
    is_share_alike = any(texts("bundled_models")[each]["license"] == _SHARE_ALIKE for each in _built_on(settings))
    bases = [each for each in (backbone, recipe.get("base"), settings.get("loaded_from")) if each and is_hub_id(each)]
    results = [*facts.get("results", []), *_validation(settings)]
    metadata = ModelCardData(
        language="en",
        license=facts.get("license", _SHARE_ALIKE if is_share_alike else "unknown"),
        library_name="peft" if backbone else "transformers",
        base_model=bases[0] if bases else None,
        pipeline_tag=kind["pipeline_tag"],
        tags=["hf_storygen", "story-generation"],
        model_name=name,
        eval_results=[_eval_result(kind["pipeline_tag"], *each) for each in results] or None,
    )
    values = {
        "repo": f"{_OWNER}/{name}",
        "auto": "AutoModelForSeq2SeqLM" if config.get("is_encoder_decoder") else "AutoModelForCausalLM",
    }
    rows = [[measure, data, str(value)] for measure, data, value in results]
    sections = {
        "Use": Template(kind["use"]).substitute(values).strip(),
        "Results": "\n\n".join([table(["Measure", "Data", "Value"], rows), *facts.get("method", [])]) if rows else "",
        "Data and credits": "\n\n".join([*(facts.get("data") or _data(settings)), *kind.get("credits", [])]),
        "Limits": "\n".join(f"- {each}" for each in [*facts.get("limits", []), *kind["limits"]]),
        "Recipe": f"```yaml\n{yaml.safe_dump(recipe)}```" if recipe else "",
    }
    return page(f"---\n{metadata.to_yaml()}\n---\n\n# {name}\n\n{facts.get('about', kind['about'])}\n", sections)


def _kind(settings: dict[str, Any], config: dict[str, Any]) -> str:
    if kind := _KIND_OF_NETWORK.get(config.get("model_type", "")):
        return kind
    if settings.get("task") == "realiser":
        return "realiser"
    is_analyzer = settings.get("task") == "valence" or "SequenceClassification" in str(config.get("architectures"))
    return ("analyzer" if is_analyzer else "writer") + ("" if config else "-adapter")


def _validation(settings: dict[str, Any]) -> list[tuple[str, str, Any]]:
    found, data = settings.get("validation", {}), "The training run's validation split"
    if "accuracy" in found:
        return [("Accuracy", data, f"{found['accuracy']:.1%}")]
    return [("Perplexity", data, round(found["perplexity"], 1))] if "perplexity" in found else []


def _slug(text: str) -> str:
    return re.sub(r"\W+", "_", text.lower()).strip("_")


def _eval_result(task: str, measure: str, data: str, value: Any) -> EvalResult:
    is_share = str(value).endswith("%")
    number = float(str(value).removesuffix("%"))
    return EvalResult(task, _slug(data), data, _slug(measure), number, metric_name=measure + " (%)" * is_share)


def _built_on(settings: dict[str, Any]) -> list[str]:
    """Among the bundled models."""
    recipe = settings.get("recipe", {})
    names = [settings.get("loaded_from"), settings.get("adapted", {}).get("from")]
    return [each for each in model_names() if each in (*names, recipe.get("base"), recipe.get("language_model"))]


def _data(settings: dict[str, Any]) -> list[str]:
    """What a user's own run recorded, and the credits of the bundled models that it builds on."""
    recipe, corpus, parts = settings.get("recipe", {}), settings.get("corpus", {}), []
    if origin := settings.get("loaded_from"):
        parts.append(f"Loaded from {origin} and saved from memory, so it may have changed. It was not measured again.")
    if "training_stories" in settings:
        parts.append(f"Trained on {settings['training_stories']:,} stories.")
    elif "training_clauses" in settings:
        parts.append(f"Trained on {settings['training_clauses']:,} clauses.")
    if count := corpus.get("rocstories"):
        parts.append(
            f"Of the corpus's {corpus['stories']:,} stories, {count:,} are from ROCStories (Mostafazadeh et al. 2016). "
            "The ending labels that hf_storygen holds for those are model-labelled."
        )
    if recipe.get("task") in ("writer", "bilstm-valence") or recipe.get("control") == "ending":
        if analyzer := recipe.get("analyzer"):
            parts.append(f"Endings that came with no label were model-labelled, by {analyzer}.")
    elif recipe.get("task") in ("plot", "realiser"):
        parts.append("Its events are model-labelled: rules found them in spaCy's parses.")
    if adapted := settings.get("adapted"):
        parts.append(f"Adapted to `{' '.join(adapted['pattern'])}`, which {adapted['share']:.1%} of its samples hold.")
    for name in _built_on(settings):
        parts.append(f"It builds on {name}, whose card says: {' '.join(texts('bundled_models')[name]['data'])}")
    return parts or ["hf_storygen has no record of its training data."]


if __name__ == "__main__":
    for _name in model_names():
        Path(sys.argv[1], f"{_name}.md").write_text(bundled_card(_name), "utf-8")
