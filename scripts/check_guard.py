"""Drives real MCP servers with Python's official client, with and without `aicl guard`.

usage: check_guard.py AICL BIN...   where the folders BIN hold the servers' programs
"""

import asyncio
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Awaitable, Mapping
from pathlib import Path

from mcp import Client, MCPError, StdioServerParameters
from mcp.types import TextContent
from pydantic import BaseModel

Arguments = Mapping[str, object]
Calls = list[tuple[str, Arguments]]

AICL = str(Path(sys.argv[1]).resolve())
RULES = Path(__file__).resolve().parent.parent / "examples" / "guard"
ENV = {
    "PATH": os.pathsep.join([*(str(Path(folder).resolve()) for folder in sys.argv[2:]), os.environ["PATH"]]),
    **{f"GIT_{who}_{what}": value for who in ("AUTHOR", "COMMITTER") for what, value in
       (("NAME", "test"), ("EMAIL", "test@example.com"), ("DATE", "1700000000 +0000"))},
}
# What a server takes from the clock.
TIMES = re.compile(r"\d+:\d\d:\d\d")


def require(holds: bool, what: str) -> None:
    if not holds:
        raise AssertionError(what)


def run(*command: str) -> str:
    ended = subprocess.run(command, check=False, capture_output=True, text=True, env=ENV)
    require(ended.returncode == 0, f"{shlex.join(command)}:\n{ended.stdout}{ended.stderr}")
    return ended.stdout


def connect(command: list[str]) -> Client:
    return Client(StdioServerParameters(command=command[0], args=command[1:], env=ENV), read_timeout_seconds=120)


async def outcome(request: Awaitable[BaseModel]) -> str:
    try:
        return TIMES.sub("TIME", (await request).model_dump_json())
    except MCPError as error:
        return f"error {error}"


async def tour(command: list[str], calls: Calls) -> dict[str, str]:
    """Returns the answer to each call, and to each prompt and resource."""
    async with connect(command) as client:
        answers = {"tools": await outcome(client.list_tools())}
        missed = {tool.name for tool in (await client.list_tools()).tools} - {name for name, _ in calls}
        require(not missed, f"no call is written for {missed}")
        if client.server_capabilities.prompts:
            values = {"resourceType": "Text", "resourceId": "1", "department": "Sales"}
            for prompt in (await client.list_prompts()).prompts:
                arguments = {argument.name: values.get(argument.name, "x") for argument in prompt.arguments or []}
                answers[f"prompt {prompt.name}"] = await outcome(client.get_prompt(prompt.name, arguments))
        if client.server_capabilities.resources:
            answers["templates"] = await outcome(client.list_resource_templates())
            for resource in (await client.list_resources()).resources:
                answers[f"resource {resource.uri}"] = await outcome(client.read_resource(resource.uri))
        for i, (name, given) in enumerate(calls):
            answers[f"call {i} {name}"] = await outcome(client.call_tool(name, dict(given)))
        return answers


class Case:
    """One server, in a folder of its own."""

    def __init__(self, root: Path, name: str, *server: str) -> None:
        self.name, self.root, self.server = name, root / name, list(server)
        self.work, self.store = self.root / "work", str(self.root / "store")
        self.work.mkdir(parents=True)

    def guarded(self, *flags: str) -> list[str]:
        return [AICL, "guard", "--as", self.name, "--dir", self.store, *flags, "--", *self.server]

    def shipped_rules(self, placeholder: str) -> list[str]:
        rules = self.root / "rules.aicl"
        rules.write_text((RULES / f"{self.name}.aicl").read_text().replace(placeholder, str(self.work)))
        return ["--vocab", str(rules)]

    async def compare(self, calls: Calls, *flags: str) -> None:
        saved = shutil.copytree(self.work, self.root / "saved")
        direct = await tour(self.server, calls)
        shutil.rmtree(self.work)
        shutil.move(saved, self.work)
        through = await tour(self.guarded(*flags), calls)
        for key in sorted(direct.keys() | through.keys()):
            require(direct.get(key) == through.get(key), f"{self.name}, {key}:\n{direct.get(key)}\n{through.get(key)}")
        errors = sum(text.startswith("error") or '"is_error":true' in text for text in direct.values())
        print(f"{self.name}: {len(direct)} answers are the same through the guard; {errors} of them are errors")

    def audit(self) -> None:
        transcript = self.root / "transcript.aicl"
        transcript.write_text(run(AICL, "log", "--dir", self.store, f"guard-{self.name}"))
        run(AICL, "check", "--strict", "--vocab", f"{self.store}/{self.name}.aicl", str(transcript))


async def call(client: Client, tool: str, arguments: Arguments, refusal: str = "") -> str:
    """Makes a call that must succeed, or be refused with these words."""
    result = await client.call_tool(tool, dict(arguments))
    text = "".join(item.text for item in result.content if isinstance(item, TextContent))
    require(result.is_error == bool(refusal) and refusal in text, f"{tool} {arguments} gave: {text}")
    return text


def filesystem_calls(folder: Path) -> Calls:
    note, new, moved = (str(folder / name) for name in ("a.txt", "new.txt", "moved.txt"))
    return [
        *((tool, {"path": note}) for tool in ("read_file", "read_text_file", "read_media_file", "get_file_info")),
        ("read_text_file", {"path": new}),
        *(("read_multiple_files", {"paths": paths}) for paths in ([note, new], [new], [moved])),
        ("write_file", {"path": new, "content": "東京 😀\r\n" + "long " * 250_000}),
        ("read_text_file", {"path": new}),
        ("edit_file", {"path": note, "edits": [{"oldText": "one", "newText": "two"}]}),
        ("move_file", {"source": new, "destination": moved}),
        ("create_directory", {"path": str(folder / "sub")}),
        *((tool, {"path": str(folder)}) for tool in ("list_directory", "list_directory_with_sizes", "directory_tree")),
        ("search_files", {"path": str(folder), "pattern": "*.txt"}),
    ]


async def check_filesystem(root: Path) -> None:
    case = Case(root, "fs", "mcp-server-filesystem", str(root / "fs"))  # it may reach more than the rules allow
    (case.work / "a.txt").write_text("one\n")
    rules = case.shipped_rules("/home/me/notes")
    await case.compare([*filesystem_calls(case.work), ("list_allowed_directories", {})], *rules)

    unread, note, outside = case.work / "unread.txt", str(case.work / "a.txt"), case.root / "work-outside"
    unread.write_text("keep\n")
    outside.mkdir()
    async with connect(case.guarded(*rules)) as client:
        for folder in (outside, case.work / ".." / outside.name, Path(outside.name)):
            for tool, arguments in filesystem_calls(folder):
                await call(client, tool, arguments, "-inside")
        await call(client, "read_multiple_files", {"paths": [note, str(outside / "a.txt")]}, "-inside")
        await call(client, "move_file", {"source": note, "destination": str(outside / "a.txt")}, "-inside")
        write: Arguments = {"path": str(unread), "content": "lost\n"}
        await call(client, "get_file_info", {"path": str(unread)})
        await call(client, "write_file", write, f'First call read_text_file with {{"path":{json.dumps(str(unread))}}}')
        await call(client, "edit_file", {"path": str(unread), "edits": []}, "read-before-edit")
        await call(client, "move_file", {"source": note, "destination": str(unread)}, "read-before-move")
        await call(client, "write_file", {**write, "path": note, "Path": str(unread)}, "only in case")
        require(unread.read_text() == "keep\n" and not list(outside.iterdir()), "a refused call had an effect")
        await call(client, "read_text_file", {"path": str(unread)})
        await call(client, "write_file", write)
    require(unread.read_text() == "lost\n", "an allowed call had no effect")
    case.audit()


async def check_git(root: Path) -> None:
    case = Case(root, "git", "mcp-server-git")
    repo, other = str(case.work), str(case.root / "other")
    for folder in (repo, other):
        run("git", "init", "-q", "-b", "main", folder)
        run("git", "-C", folder, "commit", "-q", "--allow-empty", "-m", "First")
    (case.work / "a.txt").write_text("one\n")
    steps: Calls = [
        ("status", {}), ("add", {"files": ["a.txt"]}), ("reset", {}), ("add", {"files": ["a.txt"]}), ("diff_staged", {}),
        ("commit", {"message": "Second"}), ("diff_unstaged", {}), ("diff", {"target": "HEAD~1"}), ("log", {}),
        ("create_branch", {"branch_name": "topic"}), ("checkout", {"branch_name": "topic"}),
        ("show", {"revision": "HEAD"}), ("branch", {"branch_type": "local"}),
    ]
    await case.compare([(f"git_{tool}", {"repo_path": repo, **arguments}) for tool, arguments in steps], "--conv", "unruled")

    (case.work / "a.txt").write_text("two\n")
    async with connect(case.guarded(*case.shipped_rules("/home/me/project"), "--wait", "0")) as client:
        for tool, arguments in steps:
            await call(client, f"git_{tool}", {"repo_path": other, **arguments}, "-here")
        await call(client, "git_add", {"repo_path": repo, "files": ["a.txt"]})
        for message, answer, refusal in (("Unwanted", "no", "declined"), ("Third", "yes", "")):
            commit: Arguments = {"repo_path": repo, "message": message}
            told = await call(client, "git_commit", commit, "approval of owner")
            require(run("git", "-C", repo, "log", "-1", "--format=%s") == "Second\n", "a commit was made unapproved")
            inbox, reply = (shlex.split(line)[1:] for line in told.splitlines() if line.startswith("  aicl "))
            require(message in run(AICL, *inbox), "the inbox does not show the commit's message")
            run(AICL, *reply[:-1], answer)
            await call(client, "git_commit", commit, refusal)
    require(run("git", "-C", repo, "log", "--format=%s").split() == ["Third", "Second", "First"], "the commits are wrong")
    case.audit()


async def check_everything(root: Path) -> None:
    await Case(root, "all", "mcp-server-everything").compare([
        ("echo", {"message": "東京 \u2028 😀"}),
        ("get-annotated-message", {"messageType": "success", "includeImage": True}),
        ("get-env", {}),
        ("get-resource-links", {"count": 3}),
        ("get-resource-reference", {"resourceType": "Text", "resourceId": 1}),
        ("get-structured-content", {"location": "Chicago"}),
        ("get-sum", {"a": 0.1, "b": 2}),
        ("get-sum", {"a": "one"}),
        ("get-tiny-image", {}),
        ("gzip-file-as-resource", {"name": "a.gz", "data": "data:text/plain;base64,b25l", "outputType": "resource"}),
        ("trigger-long-running-operation", {"duration": 0.2, "steps": 2}),
        ("simulate-research-query", {"topic": "tides"}),
        *[("toggle-simulated-logging", {}), ("toggle-subscriber-updates", {})] * 2,
        ("no-such-tool", {}),
    ])


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        await asyncio.gather(check_filesystem(root), check_git(root), check_everything(root))
    print("The shipped rules stop what they should, and their transcripts pass.")


if __name__ == "__main__":
    asyncio.run(main())
