"""Loads a grammar with llguidance, feeds it texts byte by byte, and generates under its masks.

Usage and protocol: see proof_test.go.
"""

import random
import sys
from pathlib import Path

from llguidance import LLMatcher, LLTokenizer, TokenizerWrapper

END = 256  # each byte is a token, and this one ends the text
CLOSERS = b')]}"'
LONGEST = 2000


class Bytes:
    """A tokenizer as TokenizerWrapper wants it."""

    def __init__(self) -> None:
        self.tokens = [bytes([byte]) for byte in range(END)] + [b"<end>"]
        self.eos_token_id = END
        self.bos_token_id = None
        self.special_token_ids = [END]

    def __call__(self, text: bytes | str) -> list[int]:
        return list(text.encode() if isinstance(text, str) else text)


def accepts(start: LLMatcher, text: bytes) -> bool:
    matcher = start.deep_copy()
    return matcher.try_consume_tokens(list(text)) == len(text) and matcher.is_accepting()


def generate(start: LLMatcher, dice: random.Random) -> bytes | None:
    """Returns a sentence that a model could write, or None for one that grows too long."""
    matcher, text, budget = start.deep_copy(), bytearray(), dice.randrange(10, 120)
    while len(text) < LONGEST:
        allowed = [token for token, bias in enumerate(matcher.compute_logit_bias()) if bias]
        if matcher.is_error():
            sys.exit(f"after {bytes(text)!r}: {matcher.get_error()}")
        if END in allowed and (len(allowed) == 1 or len(text) > budget):
            return bytes(text)
        allowed = [token for token in allowed if token != END]
        # Left to chance, a word would hardly ever end.
        breaks = [token for token in allowed if token in (CLOSERS if len(text) > budget else b" ([{:" + CLOSERS)]
        if len(text) > budget and not breaks and ord(" ") in allowed:
            breaks = [ord(" ")]
        plain = [token for token in allowed if token < 128]
        token = dice.choice(breaks if breaks and dice.random() < (0.9 if len(text) > budget else 0.3) else plain or allowed)
        matcher.consume_token(token)
        text.append(token)
    return None


def main(grammar: Path, count: int) -> None:
    start = LLMatcher(LLTokenizer(TokenizerWrapper(Bytes())), grammar.read_text(encoding="utf-8"), log_level=0)
    if start.is_error():
        sys.exit(start.get_error())
    verdicts = b"".join(b"y" if accepts(start, text) else b"n" for text in sys.stdin.buffer.read().split(b"\0")[:-1])
    dice = random.Random(1)
    sentences = filter(None, (generate(start, dice) for _ in range(2 * count)))
    sys.stdout.buffer.write(b"\0".join([verdicts, *(text for _, text in zip(range(count), sentences, strict=False))]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
