"""A made-up corpus, and tiny models with random weights."""

import csv
import json
import random

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

NAMES = ["Ada", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hana"]
THINGS = ["kite", "drum", "boat", "lamp", "scarf", "clock", "map", "bell"]
PLACES = ["market", "harbor", "school", "garden", "attic", "station"]
ENDINGS = {
    "happyEnding": "It won the first prize.",
    "sadEnding": "It broke into small pieces.",
    "cannotTell": "It stood on the shelf.",
}
CHAT_TEMPLATE = "{% for m in messages %}<|user|>{{ m.content }}<|endoftext|>{% endfor %}<|assistant|>"


def stories(count):
    """Different five-sentence stories, each with its valence."""
    casts = [(name, thing, place) for name in NAMES for thing in THINGS for place in PLACES]
    random.Random(0).shuffle(casts)
    for number, (name, thing, place) in enumerate(casts[:count]):
        valence = list(ENDINGS)[number % 3]
        body = [f"{name} wanted a {thing}.", f"One day {name} walked to the {place}.", f"An old {thing} lay there."]
        yield [*body, f"{name} carried it home.", ENDINGS[valence]], valence


def write_corpus(path, count):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = ([sentences[0][:-1], " ".join(sentences), valence] for sentences, valence in stories(count))
        csv.writer(file).writerows([["title", "text", "valence"], *rows])
    return path


def tokenizer(family="bytes"):
    """Byte-level BPE as in GPT-2, or SentencePiece's scheme with byte fallback as in Llama 2, or without it;
    or a unigram model as in T5, or WordPiece as in BERT, which cannot spell everything."""
    special = ["<|endoftext|>", "<pad>", "<unk>", "<|user|>", "<|assistant|>"]
    text = [" ".join(sentences) + '\nStory: "Sad, Happy End!"?' for sentences, _ in stories(100)]
    letters = {"initial_alphabet": [chr(code) for code in (*range(33, 127), *range(161, 383))]}
    if family == "bytes":
        core = Tokenizer(models.BPE())
        core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        core.train_from_iterator(text, trainers.BpeTrainer(special_tokens=special, initial_alphabet=alphabet))
    elif family == "unigram":
        core = Tokenizer(models.Unigram())
        core.pre_tokenizer, core.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
        core.train_from_iterator(text, trainers.UnigramTrainer(special_tokens=special, unk_token="<unk>", **letters))
    elif family == "wordpiece":
        core = Tokenizer(models.WordPiece(unk_token="<unk>"))
        core.pre_tokenizer, core.decoder = pre_tokenizers.WhitespaceSplit(), decoders.WordPiece(cleanup=False)
        inside = [f"x{letter}" for letter in letters["initial_alphabet"]]
        core.train_from_iterator(text + inside, trainers.WordPieceTrainer(special_tokens=special, **letters))
    else:
        core = Tokenizer(models.BPE(unk_token="<unk>"))
        core.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
        core.train_from_iterator(text, trainers.BpeTrainer(special_tokens=special))
        if family == "pieces":
            saved = json.loads(core.to_str())["model"]
            vocabulary = saved["vocab"] | {f"<0x{byte:02X}>": len(saved["vocab"]) + byte for byte in range(256)}
            merges = [tuple(pair) for pair in saved["merges"]]
            core.model = models.BPE(vocabulary, merges, unk_token="<unk>", byte_fallback=True)
        steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
        core.decoder = decoders.Sequence(steps)
    tokens = {"bos_token": special[0], "eos_token": special[0], "pad_token": "<pad>", "unk_token": "<unk>"}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, **tokens)


def language_model(tokenizer, kind="llama", context=2048, **changes):
    sizes = {"vocab_size": len(tokenizer), "hidden_size": 32, "num_hidden_layers": 2, "initializer_range": 0.2}
    if kind != "mamba":
        sizes |= {"num_attention_heads": 2, "max_position_embeddings": context, "intermediate_size": 64}
    if kind == "mistral":
        sizes |= {"num_key_value_heads": 1}
    config = transformers.AutoConfig.for_model(kind, bos_token_id=0, eos_token_id=0, **sizes | changes)
    torch.manual_seed(0)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def encoder(tokenizer, **options):
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.RobertaConfig(vocab_size=len(tokenizer), initializer_range=0.2, **sizes, **options)
    torch.manual_seed(0)
    auto = transformers.AutoModelForSequenceClassification if options else transformers.AutoModel
    return auto.from_config(config)


def save(folder, model, tokenizer):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
