from decimal import Decimal

from aicl_client import Agent

agent = Agent("billing")

@agent.fact("shop:paid")
def paid(order: str) -> Decimal | None:
    return {"A-1": Decimal("240.10")}.get(order)

@agent.action("shop:refund")
async def refund(order: str, amount: Decimal) -> dict[str, str]:
    return {"txn": f"{order}/{amount}"}

agent.run()
