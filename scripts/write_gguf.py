"""Writes a SmolLM2 model as a GGUF file for llama-quantize, since conda-forge's llama.cpp has no converter.

Usage: write_gguf.py MODEL_FOLDER OUTPUT.gguf
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

# The bits of bfloat16 numbers, which NumPy lacks: each is the upper half of a float32.
Weights = NDArray[np.uint16]
# What llama.cpp calls "smollm": single digits, then GPT-2's byte-level words.
PRE_TOKENIZERS = ["Digits", "ByteLevel"]


def read_tensors(path: Path) -> Iterator[tuple[str, Weights]]:
    data = np.memmap(path, dtype=np.uint8, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, tensor in json.loads(data[8:start].tobytes()).items():
        if name == "__metadata__":
            continue
        if tensor["dtype"] != "BF16":
            sys.exit(f"{path}: {name} is {tensor['dtype']}, and only BF16 is read")
        first, last = tensor["data_offsets"]
        yield name, data[start + first : start + last].view("<u2").reshape(tensor["shape"])


def interleave(weights: Weights, heads: int) -> Weights:
    """Transformers rotates the two halves of a head against each other; llama.cpp rotates neighbours."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    if [step["type"] for step in tokenizer["pre_tokenizer"].get("pretokenizers", [])] != PRE_TOKENIZERS:
        sys.exit(f"{folder}: this is not the tokenizer of SmolLM2")
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def convert(folder: Path, output: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    if config["model_type"] != "llama":
        sys.exit(f"{folder}: the model type is {config['model_type']}, not llama")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    partial = output.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_BF16)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads["q_proj"])
    add_vocabulary(writer, folder)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in read_tensors(folder / "model.safetensors"):
        gguf_name = names.get_name(name, try_suffixes=(".weight",))
        if gguf_name is None:
            sys.exit(f"{folder}: llama.cpp has no tensor like {name}")
        if (part := name.split(".")[-2]) in heads:
            weights = interleave(weights, heads[part])
        if weights.ndim == 1:
            writer.add_tensor(gguf_name, (weights.astype(np.uint32) << 16).view(np.float32))
        else:
            writer.add_tensor(gguf_name, weights, raw_dtype=gguf.GGMLQuantizationType.BF16)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(output)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
