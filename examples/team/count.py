"""A specialist: one JSON object in, one JSON object out."""
import json
import re
import sys
from collections import Counter

text: str = json.load(sys.stdin.buffer)["in"]["text"]
counts: Counter[str] = Counter(re.findall(r"\w+", text.lower()))
table: str = "".join(f"{word},{n}\n" for word, n in counts.most_common())
print(json.dumps({"type": "text", "mime": "text/csv", "content": table}))
