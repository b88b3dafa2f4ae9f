"""Training steps of Eole's BiLSTM encoder and attentional LSTM decoder."""

from collections import Counter
from pathlib import Path

from eole.config.run import TrainConfig
from eole.constants import CorpusTask
from eole.inputters.dynamic_iterator import build_dynamic_dataset_iter
from eole.models.model import get_model_class
from eole.train_single import TrainingInitializer, configure_process
from eole.trainer import build_trainer
from eole.utils.optimizers import Optimizer
from protocol import run, timed

SPECIAL_TOKENS = 4


def configure(job: dict) -> TrainConfig:
    sources, targets = (Path(job[side]).read_text(encoding="utf-8") for side in ("source", "target"))
    counts = Counter(sources.split() + targets.split()).most_common(job["vocab_size"] - SPECIAL_TOKENS)
    vocab = Path(job["folder"], "vocab.txt")
    vocab.parent.mkdir(parents=True, exist_ok=True)
    vocab.write_text("".join(f"{token}\t{count}\n" for token, count in counts), encoding="utf-8")
    # The encoder's last state is the decoder's first, so Eole needs both to have one size and depth.
    shape = {"hidden_size": job["hidden_size"], "layers": job["layers"]}
    return TrainConfig(
        data={"stories": {"path_src": job["source"], "path_tgt": job["target"]}},
        src_vocab=str(vocab),
        src_vocab_size=job["vocab_size"],
        share_vocab=True,
        seed=1,
        model={
            "encoder": {"encoder_type": "brnn", **shape},
            "decoder": {"decoder_type": "rnn", **shape},
            "embeddings": {"word_vec_size": job["embedding_size"], "position_encoding_type": None},
            "input_feed": 0,
            "share_embeddings": True,
            # No projection comes before its output layer, which can therefore be tied only at equal sizes.
            "share_decoder_embeddings": job["embedding_size"] == job["hidden_size"],
        },
        training={
            "batch_type": "tokens",
            "batch_size": job["batch_tokens"],
            "bucket_size": targets.count("\n"),  # the whole corpus is read and sorted during the warm-up
            "num_workers": 0,
            "compute_dtype": "fp32",
            "dropout": [job["dropout"]],
            "normalization": "tokens",
            "optim": "adam",
            "learning_rate": 0.001,
        },
    )


def measure(job: dict) -> dict:
    """The steps of `eole train`, less the checkpoint that it writes at the end."""
    context = TrainingInitializer(configure(job)).initialize()
    config, vocabs = context.config, context.vocabs
    configure_process(config, device_id=-1)
    model = get_model_class(config.model).for_training(config.model, vocabs, config.training, device_id=-1)
    trainer = build_trainer(config, -1, model, vocabs, Optimizer.from_config(model, config))
    batches = iter(build_dynamic_dataset_iter(config, context.transforms, vocabs, task=CorpusTask.TRAIN))
    trainer.train(batches, job["warmup_steps"])
    seconds, statistics = timed(trainer.train, batches, job["warmup_steps"] + job["steps"])
    return {
        "seconds": seconds,
        "tokens": int(statistics.n_tokens),
        "parameters": sum(weight.numel() for weight in model.parameters()),
        "settings": "no input feeding, batches sorted by length, encoder of the decoder's size and depth",
    }


if __name__ == "__main__":
    run(measure)
