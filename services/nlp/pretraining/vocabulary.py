"""The WordPiece vocabulary: learning one, and writing any tokenizer as transformers expects it."""

import json
from collections.abc import Iterable

from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from ...common.problems import Invalid
from .instances import Marks

_SPECIAL = {
    "pad_token": ("[PAD]", "<pad>"),
    "unk_token": ("[UNK]", "<unk>"),
    "cls_token": ("[CLS]", "<s>"),
    "sep_token": ("[SEP]", "</s>"),
    "mask_token": ("[MASK]", "<mask>"),
}


def learn_vocabulary(documents: Iterable[str], size: int) -> str:
    """An uncased tokenizer, as JSON. Ties between pieces fall differently each time, so keep the result."""
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    special = [names[0] for names in _SPECIAL.values()]
    trainer = trainers.WordPieceTrainer(
        vocab_size=size,
        min_frequency=2,
        limit_alphabet=size // 4,  # Each letter takes two entries: to start a word, and within one.
        special_tokens=special,
        show_progress=False,
    )
    tokenizer.train_from_iterator(documents, trainer)
    tokenizer.post_processor = processors.BertProcessing(
        ("[SEP]", special.index("[SEP]")), ("[CLS]", special.index("[CLS]"))
    )
    return tokenizer.to_str()


def _special_tokens(tokenizer: Tokenizer) -> dict[str, str]:
    return {
        role: name
        for role, names in _SPECIAL.items()
        for name in reversed(names)
        if tokenizer.token_to_id(name) is not None
    }


def marks_of(tokenizer: Tokenizer) -> Marks:
    if (mask := tokenizer.token_to_id(_special_tokens(tokenizer).get("mask_token", "[MASK]"))) is None:
        raise Invalid("The checkpoint's vocabulary has no mask token, so it cannot be pretrained further.")
    opening, closing = tokenizer.encode("").ids
    return Marks(opening, closing, mask, tokenizer.get_vocab_size())


def tokenizer_files(tokenizer: Tokenizer, positions: int) -> dict[str, bytes]:
    config = _special_tokens(tokenizer) | {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_max_length": positions,
        "model_input_names": ["input_ids", "token_type_ids", "attention_mask"],
    }
    files = {"tokenizer.json": tokenizer.to_str(), "tokenizer_config.json": json.dumps(config, indent=2)}
    if isinstance(tokenizer.model, models.WordPiece):
        ids = tokenizer.get_vocab()
        files["vocab.txt"] = "".join(f"{piece}\n" for piece in sorted(ids, key=ids.__getitem__))
    return {name: text.encode() for name, text in files.items()}
