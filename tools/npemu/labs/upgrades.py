"""What a student's machine changes, and what that costs."""

from npemu.errors import UsageError
from npemu.labs.schema import PriceList
from npemu.machine import Machine
from npemu.machine.toml import flatten


def changes(stock: Machine, machine: Machine) -> dict[str, str]:
    """The new value of each field that differs, as it is written in TOML."""
    before, after = (dict(flatten(each.model_dump(exclude={"name"}))) for each in (stock, machine))
    return {key: str(value).lower() for key, value in after.items() if value != before[key]}


def cost(price_list: PriceList, changed: dict[str, str]) -> int:
    """The bill. A change that is not on offer, or a bill over the budget, is refused."""
    prices = {}
    for key, value in changed.items():
        offers = price_list.prices.get(key)
        if offers is None:
            raise UsageError(f"{key} is not for sale; only {', '.join(price_list.prices)} may change")
        if value not in offers:
            raise UsageError(f"{key} = {value} is not for sale; the offers are {', '.join(offers)}")
        prices[f"{key} = {value}"] = offers[value]
    total = sum(prices.values())
    if total > price_list.budget:
        bill = ", ".join(f"{item} ({price})" for item, price in prices.items())
        raise UsageError(f"the changes cost {total}, and the budget is {price_list.budget}: {bill}")
    return total
