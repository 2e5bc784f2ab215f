#!/usr/bin/env python3
"""Turns real tools into vocabularies, and holds the checker's verdicts on calls to a JSON Schema validator's.
It also counts the tokens that the servers' tools cost a model, as words and as JSON.

usage: real_tools.py AICL DIR

It needs the package jsonschema. DIR has the tools, after these commands in it:

    python3 -m venv venv
    venv/bin/pip install jsonschema==4.26.0 mcp-server-git==2026.10.19 mcp-server-time==2026.10.19
    venv/bin/pip download --no-deps bfcl-eval==2026.3.23
    npm install --prefix . @modelcontextprotocol/server-{filesystem,memory,everything}@2026.8.31
"""

import json
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

Json = dict[str, Any]
PYTHON_TYPES = {"dict": "object", "float": "number", "tuple": "array"}
SAMPLES: Json = {"string": "x", "integer": 1, "number": 1.5, "boolean": True, "array": [], "object": {}, "null": None}


@dataclass
class Tool:
    definition: Json
    schema: Json  # of its input, as standard JSON Schema
    calls: list[Json] = field(default_factory=list)


def standard(schema: Json) -> Json:
    """A BFCL schema with JSON Schema's type names. A type that has none there admits anything."""
    result = dict(schema)
    kind = str(result.pop("type", "")).lower()
    if (kind := PYTHON_TYPES.get(kind, kind)) in SAMPLES:
        result["type"] = kind
    if isinstance(schema.get("properties"), dict):
        result["properties"] = {name: standard(inner) for name, inner in schema["properties"].items()}
    if isinstance(schema.get("items"), dict):
        result["items"] = standard(schema["items"])
    return result


def first_answer(value: Any) -> Any:
    """BFCL gives each member a list of right values, in which "" means that it may be left out."""
    if isinstance(value, list):
        return [first_answer(item) for item in value]
    if not isinstance(value, dict):
        return value
    given = {name: [v for v in values if v != ""] if isinstance(values, list) else [values] for name, values in value.items()}
    return {name: first_answer(values[0]) for name, values in given.items() if values}


def bfcl(wheel: Path) -> list[Tool]:
    tools: dict[str, Tool] = {}
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()

        def rows(name: str) -> list[Json]:
            return [json.loads(line) for line in archive.read(name).splitlines() if line.strip()] if name in names else []

        for name in names:
            if not name.startswith("bfcl_eval/data/BFCL_") or "format_sensitivity" in name:
                continue
            answers = {row["id"]: row["ground_truth"] for row in rows(name.replace("data/", "data/possible_answer/"))}
            for row in rows(name):
                offered = {
                    f["name"]: tools.setdefault(json.dumps(f, sort_keys=True), Tool(f, standard(f["parameters"])))
                    for f in row.get("function", [])
                }
                for answer in answers.get(row["id"], []) if offered else []:
                    for called, arguments in answer.items():
                        offered[called].calls.append(first_answer(arguments))
    return list(tools.values())


def sample(schema: Json, root: Json, whole: bool) -> Any:
    """A value made from a schema, with all its properties or just the required ones."""
    if "$ref" in schema:
        return sample(root["$defs"][schema["$ref"].rpartition("/")[2]], root, whole)
    if "anyOf" in schema:
        return sample(schema["anyOf"][0], root, whole)
    if "properties" in schema:
        return {k: sample(s, root, whole) for k, s in schema["properties"].items() if whole or k in schema.get("required", [])}
    if "items" in schema:
        return [sample(schema["items"], root, whole)]
    return schema["enum"][0] if "enum" in schema else schema.get("minimum", SAMPLES.get(str(schema.get("type"))))


def served(command: list[str]) -> list[Tool]:
    """A server's tools, asked for without the command under test."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "real_tools", "version": "1"}}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdin and server.stdout
        requests: list[Json] = [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/list"},
        ]
        for request in requests:
            print(json.dumps({"jsonrpc": "2.0"} | request), file=server.stdin, flush=True)
            if "id" in request:
                reply = next(r for r in map(json.loads, server.stdout) if r.get("id") == request["id"] and "result" in r)
        server.terminate()
    schemas = [(tool, tool["inputSchema"]) for tool in reply["result"]["tools"]]
    return [Tool(tool, s, [sample(s, s, whole) or {} for whole in (False, True)]) for tool, s in schemas]


def trials(tool: Tool) -> Iterator[tuple[str, Json]]:
    """Each call that the validator passes, and the wrong calls that one change makes of it."""
    validator = Draft202012Validator(tool.schema)
    for call in filter(validator.is_valid, tool.calls):
        yield "right", call
        for name, value in call.items():
            rest = {k: v for k, v in call.items() if k != name}
            if not validator.is_valid(rest):
                yield "missing", rest
            yield "mistyped", rest | {name + name[-1] + "_": value}
            for other in SAMPLES["string"], SAMPLES["number"], True, SAMPLES["array"], SAMPLES["object"]:
                if not validator.is_valid(rest | {name: other}):
                    yield "ill-typed", rest | {name: other}


def run_in(folder: str, aicl: str, *args: str, check: bool = True) -> str:
    return subprocess.run([aicl, *args], cwd=folder, capture_output=True, text=True, check=check, timeout=600).stdout


def judge(aicl: str, tools: list[Tool], source: list[str] | None, counts: Counter[tuple[str, bool]]) -> None:
    cases = [(kind, tool.definition["name"], call) for tool in tools for kind, call in trials(tool)]
    uses = [{"type": "tool_use", "id": "c", "name": name, "input": call} for _, name, call in cases]
    with tempfile.TemporaryDirectory() as folder:
        run = partial(run_in, folder, aicl)
        Path(folder, "tools.json").write_text(json.dumps([tool.definition for tool in tools]))
        Path(folder, "log.json").write_text("\n".join(json.dumps({"role": "assistant", "content": [use]}) for use in uses) or "[]")
        run("vocab", "--namespace", "t", "-o", "t.aicl", *(source or ["--from-tools", "tools.json"]))
        run("vocab", "t.aicl")
        run("import", "log.json", "--namespace", "t", "-o", ".")
        report = run("check", "--vocab", "t.aicl", "--format", "json", "--max-findings", "10000000", "1.aicl", check=False)
    refused = {f["id"]: f["text"] for f in map(json.loads, report.splitlines()) if f.get("level") == "error"}
    for n, (kind, name, call) in enumerate(cases, 1):
        fault = refused.get(f"assistant.call-{n}")
        as_due = (fault is None) == (kind == "right")
        counts[kind, as_due] += 1
        if not as_due:
            print(f"{kind}: {name} {json.dumps(call)[:200]}: {fault or 'passed'}", file=sys.stderr)


def tokens(aicl: str, namespace: str, tools: list[Tool]) -> Counter[str]:
    """The cl100k_base tokens of the tools as minified JSON, and of what their words add to a model's prompt."""
    definitions = [{k: tool.definition[k] for k in ("name", "description", "inputSchema") if k in tool.definition} for tool in tools]
    with tempfile.TemporaryDirectory() as folder:
        run = partial(run_in, folder, aicl)
        Path(folder, "tools.json").write_text(json.dumps([tool.definition for tool in tools]))
        run("vocab", "--namespace", namespace, "-o", "words.aicl", "--from-tools", "tools.json")
        texts = {
            "json": json.dumps(definitions, separators=(",", ":"), ensure_ascii=False),
            "words": run("prompt", "--vocab", "words.aicl").removeprefix(run("prompt")),
        }
        for name, text in texts.items():  # `aicl bench` counts any text as the English of a case
            case = Path(folder, "cases", name)
            case.mkdir(parents=True)
            (case / "nl.txt").write_text(text, encoding="utf-8")
            (case / "aicl.aicl").write_text("(end #a.1 @a>@b)")
        report = json.loads(run("bench", "cases", "--tokenizer", "cl100k_base", "--format", "json"))
    return Counter({case["name"]: case["nl"] for case in report["cases"]})


def with_distinct_names(tools: list[Tool]) -> list[list[Tool]]:
    seen: Counter[str] = Counter()
    groups: dict[int, list[Tool]] = {}
    for tool in tools:
        seen[tool.definition["name"]] += 1
        groups.setdefault(seen[tool.definition["name"]], []).append(tool)
    return list(groups.values())


def show(title: str, tools: int, counts: Counter[tuple[str, bool]]) -> None:
    print(f"{title}: {tools} tools load")
    for kind in "right", "missing", "mistyped", "ill-typed":
        print(f"  {kind}: {counts[kind, True]} of {counts[kind, True] + counts[kind, False]} {'pass' if kind == 'right' else 'fail'}")


def main(aicl: str, folder: Path) -> None:
    node, python = f"{folder}/node_modules/.bin/mcp-server-", f"{folder}/venv/bin/mcp-server-"
    counts: Counter[tuple[str, bool]] = Counter()
    cost: Counter[str] = Counter()
    total = 0
    for program, name in (node, "filesystem"), (node, "memory"), (node, "everything"), (python, "git"), (python, "time"):
        command = [program + name, str(folder)] if name == "filesystem" else [program + name]
        tools = served(command)
        total += len(tools)
        judge(aicl, tools, ["--from-server", "--", *command], counts)
        cost += tokens(aicl, name, tools)
    show("MCP servers", total, counts)
    print(f"  tokens: {cost['words']} as words, {cost['json']} as minified JSON, ratio {cost['words'] / cost['json']:.2f}", flush=True)
    counts.clear()
    tools = bfcl(next(folder.glob("bfcl_eval-*.whl")))
    for group in with_distinct_names(tools):
        judge(aicl, group, None, counts)
    show("bfcl-eval", len(tools), counts)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]).resolve())
