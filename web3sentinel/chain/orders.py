"""Say what an off-chain order asks for. Venues share no format, but they do share a vocabulary."""

import re
from collections.abc import Iterator
from typing import Any

from web3sentinel.chain.phrases import one_line
from web3sentinel.records.intent import Intent

_MAX_DEPTH = 6
_MAX_ITEMS = 50
# Keys in lower case and without underscores, the likeliest first. The single letters are Hyperliquid's.
_TERMS = {
    "side": "side direction isbuy islong isask b",
    "size": "size sz quantity qty orderquantity baseamount amount makeramount sellamount s",
    "collateral": "collateral margin",
    "market": "market symbol instrument instrumentname coin pair ticker marketid productid asset tokenid a",
    "price": "price limitprice limitpx px orderprice acceptableprice p",
    "leverage": "leverage",
    "reduce_only": "reduceonly r",
}
_SIDES = {
    "isbuy": ("sell", "buy"),
    "b": ("sell", "buy"),
    "isask": ("buy", "sell"),
    "islong": ("short", "long"),
}
_OF_ORDERS = re.compile(r"order|oid\b|\bcancels\b", re.IGNORECASE)
_VERB_KEYS = ("type", "action", "method", "op")


def order_intent(body: Any) -> Intent | None:
    """None if nothing in `body` reads as an order. Figures stay as they were sent: units are the venue's."""
    objects = list(_objects(body, _MAX_DEPTH))
    verbs = (value for item in objects for key in _VERB_KEYS if isinstance(value := item.get(key), str))
    cancel = next((verb for verb in verbs if "cancel" in verb.lower()), None)
    if cancel and _OF_ORDERS.search(" ".join([cancel, *(str(key) for item in objects for key in item)])):
        return Intent(summary=one_line(f"cancel orders ({cancel})"), action="cancel")
    orders = [order for item in objects if (order := _order(item))][:_MAX_ITEMS]
    if len(orders) > 1:
        summary = f"{len(orders)} orders: " + "; ".join(order.summary for order in orders)
        return Intent(summary=one_line(summary), action="order", calls=tuple(orders))
    return orders[0] if orders else None


def _objects(value: Any, depth: int) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list) and depth:
        for item in value[:_MAX_ITEMS]:
            yield from _objects(item, depth - 1)


def _order(item: dict[str, Any]) -> Intent | None:
    plain = {str(k).lower().replace("_", ""): v for k, v in item.items() if isinstance(v, str | int | float)}
    keys = {term: next((key for key in names.split() if key in plain), "") for term, names in _TERMS.items()}
    terms = {term: plain[key] for term, key in keys.items() if key}
    if not ({"size", "collateral"} & set(terms) and ("side" in terms or {"market", "price"} <= set(terms))):
        return None
    if keys["side"] in _SIDES:
        if terms["side"] not in (True, False):
            return None
        terms["side"] = _SIDES[keys["side"]][bool(terms["side"])]
    side = str(terms.get("side", "order")).lower()
    market = str(terms.get("market", ""))
    words = [
        f"order (side {side})" if side.isdigit() else side,
        str(terms.get("size", "")),
        f"of market {market}" if market.isdigit() else market,
        f"at {terms['price']}" if "price" in terms else "",
        f"with collateral {terms['collateral']}" if "collateral" in terms else "",
        f"({terms['leverage']}x)" if "leverage" in terms else "",
        "(reduce only)" if terms.get("reduce_only") else "",
    ]
    return Intent(summary=one_line(" ".join(words)), action="order", arguments=terms)
