"""A bundled name, a folder or a Hub id to a model and its tokenizer."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from transformers.utils import cached_file, find_adapter_config_file
from transformers.utils import logging as transformers_logging

from .bundled import MODELS, model_names
from .errors import InputError
from .hardware import best_device, fast_dtype
from .models import AUTO_CLASSES
from .networks.story.storyline_lstm import StorylineLSTM, StorylineLSTMConfig

SETTINGS_FILE = "storygen_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
FORMAT_VERSION = 1
HUB_OPTIONS = ("revision", "token", "cache_dir", "local_files_only")
LOAD_OPTIONS = (*HUB_OPTIONS, "trust_remote_code")

_LOADING = threading.RLock()  # while it loads, transformers changes torch's defaults for the whole process


def locate(name: str | Path) -> str:
    """What to hand to `from_pretrained`. A bundled name wins over a folder, which `./name` still reaches."""
    if isinstance(name, str) and name in model_names():
        return str(MODELS / name)
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.exists() else str(name)


@contextmanager
def _explained(name: str, what: str) -> Iterator[None]:
    """Turn the many ways of failing to load into one message with the cause and the remedy."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, HFValidationError, SafetensorError) as error:
        causes: list[BaseException] = [error]
        while (cause := causes[-1].__cause__ or causes[-1].__context__) is not None:
            causes.append(cause)
        first_line = str(error).strip().split("\n")[0]
        if "trust_remote_code" in str(error):
            message = (
                f"{name} needs its own code to run. Read that code, and if you trust it, "
                "pass --trust-remote-code, or in Python `trust_remote_code=True`."
            )
        elif Path(name).exists():
            message = f"Cannot load {what} from {name}: {first_line} Give a folder that holds a saved model."
        elif any(isinstance(cause, RepositoryNotFoundError | HFValidationError) for cause in causes):
            bundled = ", ".join(model_names())
            message = (
                f"No such model: {name!r}. Give a bundled name ({bundled}), a folder or a Hub id; "
                "for a private or gated model, run `hf auth login` first."
            )
        elif isinstance(error, OSError) and "does not appear to have a file" not in first_line:
            message = (
                f"Cannot download {what} {name!r} from the Hugging Face Hub, and it is not in the cache. "
                f"Check the name and the network; once `hf download {name}` has run, no network is needed."
            )
        else:
            message = f"Cannot load {what} {name!r}: {first_line} Choose another model."
        raise InputError(message) from error


@contextmanager
def _quiet() -> Iterator[None]:
    """No bar for a quick load, and no report of a new head on a backbone, since its adapter brings that head."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    hook = transformers_logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"delay": 5}))
    try:
        yield
    finally:
        transformers_logging.set_tqdm_hook(hook)
        transformers_logging.set_verbosity(verbosity)


def _hub_options(options: dict[str, Any]) -> dict[str, Any]:
    return {key: options[key] for key in HUB_OPTIONS if key in options}


def _is_cached(name: str, revision: str | None, cache_dir: str | None) -> bool:
    files = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
    return not Path(name).is_absolute() and all(
        isinstance(try_to_load_from_cache(name, file, cache_dir, revision), str) for file in files
    )


def load_model(
    auto_class: Any,
    name: str | Path,
    *,
    dtype: torch.dtype | None = None,
    trainable: bool = False,
    trust_remote_code: bool = False,
    **options: Any,
) -> tuple[Any, Any]:
    """The model and its tokenizer. An adapter is merged into its backbone, or left on it when `trainable`."""
    source = backbone = locate(name)
    hub = backbone_hub = _hub_options(options)
    options = {key: value for key, value in options.items() if key not in hub}
    with _explained(source, "the model"):
        is_adapter = find_adapter_config_file(source, **hub) is not None
        if is_adapter:
            from peft import PeftConfig, PeftModel

            if not model_file(source, ADAPTER_WEIGHTS, **hub):  # peft would unpickle another file
                raise InputError(f"{name} has no {ADAPTER_WEIGHTS}. Only safetensors weights are loaded.")
            adapter = PeftConfig.from_pretrained(source, **hub)
            backbone, backbone_hub = adapter.base_model_name_or_path, hub | {"revision": adapter.revision}
            # An adapter gains nothing from a newer backbone, and asking for one takes minutes with no network.
            if _is_cached(backbone, adapter.revision, hub.get("cache_dir")):
                backbone_hub["local_files_only"] = True
                options["adapter_kwargs"] = {"local_files_only": True}  # transformers' own search for an adapter
    dtype = dtype or fast_dtype(best_device())
    with _explained(backbone, "the backbone" if is_adapter else "the model"), _LOADING, _quiet():
        backbone_hub = backbone_hub | {"trust_remote_code": trust_remote_code is True}
        config = AutoConfig.from_pretrained(backbone, **backbone_hub)
        if auto_class is AutoModelForCausalLM and isinstance(config, StorylineLSTMConfig):
            auto_class = AUTO_CLASSES[StorylineLSTM]  # the one encoder-decoder that writes stories
        if type(config) not in auto_class._model_mapping and auto_class.__name__ not in getattr(config, "auto_map", ()):
            raise InputError(f"{name} is a {config.model_type} model, which cannot do this task. Choose another model.")
        tokenizer = AutoTokenizer.from_pretrained(backbone, **backbone_hub)
        if not tokenizer.encode("story", add_special_tokens=False):  # transformers makes a blank one from no files
            raise InputError(f"{backbone} has no tokenizer. Save one beside the model.")
        model = auto_class.from_pretrained(backbone, dtype=dtype, use_safetensors=True, **backbone_hub, **options)
    if is_adapter:
        with _explained(source, "the adapter"):
            model = PeftModel.from_pretrained(model, source, is_trainable=trainable, **hub)
        if not trainable:
            model = model.merge_and_unload().requires_grad_()  # as any loaded model; peft leaves it frozen
            model.name_or_path = source
    return model, tokenizer


def load_tokenizer(name: str | Path) -> Any:
    """Of a whole model, or of an adapter's backbone."""
    source = locate(name)
    with _explained(source, "the tokenizer of"):
        return AutoTokenizer.from_pretrained(backbone_of(source) or source, trust_remote_code=False)


def backbone_of(name: str | Path) -> str | None:
    """None for a whole model."""
    file = model_file(name, "adapter_config.json")
    return json.loads(Path(file).read_text("utf-8"))["base_model_name_or_path"] if file else None


def load_config(name: str | Path, **options: Any) -> Any:
    """Of a whole model, not an adapter."""
    source = locate(name)
    with _explained(source, "the model"):
        return AutoConfig.from_pretrained(source, trust_remote_code=False, **_hub_options(options))


def model_file(name: str | Path, file: str, **options: Any) -> str | None:
    """The local path of one of a model's files, if it has that file."""
    source = locate(name)
    with _explained(source, "the model"):
        return cached_file(
            source,
            file,
            _raise_exceptions_for_missing_entries=False,
            _raise_exceptions_for_connection_errors=False,
            **_hub_options(options),
        )


def write_settings(folder: Path, settings: dict[str, Any]) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION} | settings, indent=2)
    (folder / SETTINGS_FILE).write_text(text + "\n", "utf-8")


def read_settings(name: str | Path, **options: Any) -> dict[str, Any]:
    """What a training run of this package recorded beside the weights; empty for anyone else's model."""
    file = model_file(name, SETTINGS_FILE, **options)
    with _explained(locate(name), "the model"):
        settings = json.loads(Path(file).read_text("utf-8")) if file else {}
    if settings.get("format_version", 0) > FORMAT_VERSION:
        raise InputError(f"{name} was saved by a newer hf_storygen. Upgrade the package to load it.")
    return settings
