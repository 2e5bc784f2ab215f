"""Loads a grammar with lark, judges texts by it, and generates from the rules as lark read them.

Usage and protocol: see proof_test.go.
"""

import gc
import random
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from lark import Lark, UnexpectedInput
from lark.grammar import Rule, Symbol
from lark.utils import sre_parse  # type: ignore[attr-defined]

CHARACTERS = [chr(code) for code in range(128)] + list("é東😀\u2028")


class Generator:
    """Writes random sentences, and takes the shortest way out once its budget is spent."""

    def __init__(self, parser: Lark) -> None:
        self.random = random.Random(1)
        self.budget = 0
        self.patterns = {terminal.name: sre_parse.parse(terminal.pattern.to_regexp()) for terminal in parser.terminals}
        self.rules: dict[str, list[Rule]] = defaultdict(list)
        for rule in parser.rules:
            self.rules[rule.origin.name].append(rule)
        self.shortest = {name: 1.0 for name in self.patterns}
        changed = True
        while changed:
            before = dict(self.shortest)
            for name, rules in reversed(self.rules.items()):
                self.shortest[name] = min(map(self.length, rules))
            changed = before != self.shortest

    def length(self, rule: Rule) -> float:
        return sum(self.shortest.get(symbol.name, float("inf")) for symbol in rule.expansion)

    def sentence(self) -> str:
        self.budget = self.random.randrange(5, 80)
        return self.expand("start")

    def expand(self, name: str) -> str:
        if name in self.patterns:
            self.budget -= 1
            return self.match(self.patterns[name])
        rules = self.rules[name]
        # Counting a left-recursive choice against the budget keeps a repetition short.
        rule = self.random.choice(rules) if self.budget > 0 else min(rules, key=self.length)
        expansion: list[Symbol] = list(rule.expansion)
        self.budget -= rule.origin in expansion
        return "".join(self.expand(symbol.name) for symbol in expansion)

    def match(self, pattern: Any) -> str:  # the parsed form of a regular expression has no public type
        return "".join(self.match_one(str(kind), value) for kind, value in pattern)

    def match_one(self, kind: str, value: Any) -> str:
        if kind == "LITERAL":
            return chr(value)
        if kind == "IN":
            spans = [(v, v) if str(k) == "LITERAL" else v for k, v in value if str(k) != "NEGATE"]
            negated = len(spans) < len(value)
            return self.random.choice([c for c in CHARACTERS if any(a <= ord(c) <= b for a, b in spans) != negated])
        if kind == "BRANCH":
            return self.match(self.random.choice(value[1]))
        if kind == "MAX_REPEAT":
            least, most, item = value
            return "".join(self.match(item) for _ in range(self.random.randint(least, min(most, least + 4))))
        raise re.error(f"no generator for {kind}")


def accepts(parser: Lark, text: str) -> bool:
    try:
        parser.parse(text)
    except UnexpectedInput:
        return False
    return True


def main(grammar: Path, count: int) -> None:
    gc.disable()  # collecting would double the time
    parser = Lark(grammar.read_text(encoding="utf-8"), ambiguity="forest")
    texts = sys.stdin.buffer.read().decode().split("\0")[:-1]
    verdicts = "".join("y" if accepts(parser, text) else "n" for text in texts)
    generator = Generator(parser)
    sys.stdout.buffer.write("\0".join([verdicts, *(generator.sentence() for _ in range(count))]).encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
