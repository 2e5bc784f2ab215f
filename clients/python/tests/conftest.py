"""A real relay for each test, from the command in $AICL, and agents in threads or processes."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from aicl_client import Agent, Client, Guard

TESTS = Path(__file__).parent
EXAMPLES = TESTS.parent / "examples"
SERVES = {
    "plant": ["lab:echo", "lab:work", "lab:drain", "lab:flush", "lab:vent"],
    "billing": ["shop:refund"],
}
NAMES = [*SERVES, "gauge", "ann", "chief", "support", "assistant", "tools"]


def eventually(get, seconds=30):
    """Returns the first true value of get()."""
    deadline = time.monotonic() + seconds
    while not (value := get()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


class Relay:
    def __init__(self, folder, has_tokens, stack):
        self.folder, self.has_tokens, self.stack = folder, has_tokens, stack
        self.port, self.store = 0, "store"
        self.vocabularies = [TESTS / "lab.aicl", EXAMPLES / "shop.aicl"]
        self.http = stack.enter_context(httpx.Client(headers={"Authorization": f"Bearer {self.token('operator')}"} if has_tokens else {}))
        self.start()
        stack.callback(self.kill)

    def token(self, name):
        return f"secret-of-{name}-0123456789abcdef" if self.has_tokens else ""

    def start(self):
        command = [os.environ.get("AICL", "aicl"), "relay", "--port", str(self.port), "--dir", self.folder / self.store]
        for file in self.vocabularies:
            command += ["--vocab", file]
        if self.has_tokens:
            tokens = {name: {"token": self.token(name), "serves": SERVES.get(name, [])} for name in NAMES}
            for file, text in ("tokens", json.dumps(tokens)), ("token-file", self.token("operator")):
                (self.folder / file).write_text(text)
                command += [f"--{file}", self.folder / file]
        output = self.folder / "relay.log"
        with output.open("w") as file:
            self.process = subprocess.Popen(command, stdout=file, stderr=file)

        def address():
            assert self.process.poll() is None, output.read_text()
            return next((word for word in output.read_text().split() if word.startswith("http://")), None)

        self.url = eventually(address).rstrip("/")
        self.port = httpx.URL(self.url).port

    def kill(self):
        self.process.kill()
        self.process.wait()

    def client(self, name="ann", kind=Client, **options):
        return kind(name, **{"url": self.url, "token": self.token(name)} | options)

    def agent(self, name="plant", **options):
        return self.client(name, Agent, **{"lease": 2, "every": 0.05} | options)

    def guard(self, caller=None, **options):
        return Guard("tools", caller or self.client(), token=self.token("tools"), **options)

    def serve(self, agent):
        """Returns, once somebody of its name is announced, a function that stops the agent."""
        loop = asyncio.new_event_loop()
        task = loop.create_task(agent.serve())
        thread = threading.Thread(target=lambda: loop.run_until_complete(asyncio.wait([task])))
        thread.start()

        def stop():
            if thread.is_alive():
                loop.call_soon_threadsafe(task.cancel)
                thread.join()
            loop.close()
            assert task.cancelled(), task.exception()

        self.stack.callback(stop)
        eventually(lambda: task.done() or self.is_announced(agent.name))
        assert not task.done(), task.exception()
        return stop

    def environment(self, name):
        return os.environ | {"AICL_RELAY": self.url, "AICL_TOKEN": self.token(name), "TOOLS_TOKEN": self.token("tools")}

    def spawn(self, name, *arguments):
        process = subprocess.Popen([sys.executable, *arguments], env=self.environment(name), cwd=self.folder)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def get(self, path, **query):
        return self.http.get(self.url + path, params=query).raise_for_status()

    def is_announced(self, name):
        return any(name in word["servers"] for word in self.get("/words").json()["words"])

    def messages(self, act=None, conv="ann"):
        return [m for m in self.get(f"/c/{conv}", format="plain").json()["messages"] if act in (None, m["act"])]

    def acts(self, conv="ann"):
        return [m["act"] for m in self.messages(conv=conv)]

    def send(self, name, draft, conv="ann"):
        response = self.http.post(f"{self.url}/c/{conv}", params={"as": name}, json=draft)
        assert response.is_success, response.text
        return response.json()

    def decide(self, act, conv):
        proposal = eventually(lambda: self.messages("prop", conv))[-1]
        self.send(proposal["to"], {"act": act, "reply": proposal["id"]}, conv)


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith(("AICL_", "LANGCHAIN_", "LANGSMITH_")):
            monkeypatch.delenv(name)


@pytest.fixture(params=["open", "tokens"])
def relay(request, tmp_path):
    with contextlib.ExitStack() as stack:
        yield Relay(tmp_path, request.param == "tokens", stack)


@pytest.fixture
def later():
    """Starts a call in a thread, and returns its future."""
    pool = ThreadPoolExecutor(100)
    yield pool.submit
    pool.shutdown(wait=False, cancel_futures=True)
