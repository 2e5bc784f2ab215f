"""A LangGraph tool under the rules of shop.aicl. It needs the relay and billing.py, and no model: that is scripted."""

import os
from decimal import Decimal

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langsmith import tracing_context

from aicl_client import Client, Guard, Refused

guard = Guard("tools", Client("assistant", conv="ticket-7"), token=os.environ.get("TOOLS_TOKEN"))


@tool
@guard.tool("shop:refund")
def refund(order: str, amount: Decimal) -> dict[str, str]:
    """Send money back to the customer."""
    print(f"paying {amount} EUR")
    return {"txn": f"{order}/{amount}"}


def calling(id: str, amount: str) -> AIMessage:
    return AIMessage("", tool_calls=[{"id": id, "name": "refund", "args": {"order": "A-1", "amount": amount}}])


model = GenericFakeChatModel(messages=iter([calling("1", "900"), calling("2", "40.10"), AIMessage("I have refunded 40.10 EUR.")]))


def think(state: MessagesState) -> dict[str, list[BaseMessage]]:
    return {"messages": [model.invoke(state["messages"])]}


def explain(refusal: Refused) -> str:
    """LangGraph shows the model those exceptions that this parameter's annotation names."""
    return str(refusal)


graph = StateGraph(MessagesState)
graph.add_node("think", think)
graph.add_node("tools", ToolNode([refund], handle_tool_errors=explain))
graph.add_edge(START, "think")
graph.add_conditional_edges("think", tools_condition)
graph.add_edge("tools", "think")

print(f"{refund.name}({', '.join(refund.args)}): {refund.description}")
with tracing_context(enabled=False):
    state = graph.compile().invoke({"messages": [HumanMessage("A-1 came broken. Give me 900 EUR.")]})
for message in state["messages"]:
    if message.content:
        print(f"{message.type}: {message.content}")
