import re
import signal
import subprocess
import sys

from conftest import EXAMPLES, eventually

BLOCKS = re.findall(r"```python\n(.*?)```", (EXAMPLES.parent / "README.md").read_text(), re.DOTALL)


def run(relay, name, *arguments):
    process = subprocess.run([sys.executable, *arguments], env=relay.environment(name), capture_output=True, text=True, timeout=120)
    assert (process.returncode, process.stderr) == (0, "")
    return process.stdout.splitlines()


def start_billing(relay):
    billing = relay.spawn("billing", EXAMPLES / "billing.py")
    eventually(lambda: relay.is_announced("billing"))
    return billing


def test_the_readme(relay):
    agent, requests = BLOCKS[:2]
    assert agent == (EXAMPLES / "billing.py").read_text() and len(agent.splitlines()) <= 15
    billing = start_billing(relay)
    assert run(relay, "support", "-c", requests) == re.findall(r"# (.*)", requests)
    run(relay, "support", "-c", "import aicl_client as a; s = a.Client('support').subscribe('shop:paid', {'order': 'A-1'}); next(s)")
    assert len(relay.messages("unsub", "support")) == 2
    billing.send_signal(signal.SIGTERM)
    assert billing.wait(30) == 0


def test_langgraph(relay):
    start_billing(relay)
    schema, paid, _, refused, result, _ = run(relay, "assistant", EXAMPLES / "langgraph_refunds.py")
    assert schema == "refund(order, amount): Send money back to the customer."
    assert paid == "paying 40.10 EUR"
    assert refused.startswith("tool: refused") and "within-what-was-paid" in refused and "900EUR <= 240.1EUR" in refused
    assert result == 'tool: {"txn": "A-1/40.10"}'
    assert relay.acts("ticket-7") == ["do", "ask", "tell", "no", "do", "ask", "tell", "ok", "done"]
