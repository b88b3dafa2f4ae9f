"""The tokenizer of a network that is trained from scratch."""

from collections.abc import Iterable, Sequence

from tokenizers import AddedToken, Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import PreTrainedTokenizerFast

from ..networks.story.lstm_prompts import END, PAD, SPECIAL_TOKENS, START


def train_tokenizer(stories: Iterable[Sequence[str]], vocab_size: int) -> PreTrainedTokenizerFast:
    """Cased BPE over bytes, so that no text is unknown. A word has the same tokens at the start of a text."""
    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    core.decoder = decoders.Sequence([decoders.ByteLevel(), decoders.Strip(" ", left=1)])
    core.post_processor = processors.TemplateProcessing(
        f"{START} $A", f"{START} $A $B", [(START, SPECIAL_TOKENS.index(START))]
    )
    trainer = trainers.BpeTrainer(
        vocab_size=vocab_size,
        special_tokens=[AddedToken(token, lstrip=True, rstrip=True, special=True) for token in SPECIAL_TOKENS],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    core.train_from_iterator(map(" ".join, stories), trainer)
    return PreTrainedTokenizerFast(
        tokenizer_object=core,
        pad_token=PAD,
        bos_token=START,
        eos_token=END,
        padding_side="left",
        model_input_names=["input_ids", "attention_mask"],
    )
