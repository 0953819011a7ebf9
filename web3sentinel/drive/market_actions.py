"""Perform the steps that act on the page's feeds, venue and network."""

from pathlib import Path
from typing import Any

from playwright.async_api import Page as AsyncPage

from web3sentinel.core import Blocking, either
from web3sentinel.drive.market import Market
from web3sentinel.records import market_steps as steps


class _BlockingMarket(Blocking, Market):
    pass


async def perform_on_market(page: Any, step: steps.MarketStep, root: Path, patience: float) -> None:
    market: Market = Market(page) if isinstance(page, AsyncPage) else _BlockingMarket(page)
    match step:
        case steps.FreezeFeed():
            await either(market.freeze(step.url, containing=step.containing))
        case steps.RewriteFeed():
            await either(market.rewrite(step.url, step.fields, containing=step.containing))
        case steps.RecordFeed():
            await either(market.record(step.url, root / step.file, containing=step.containing))
        case steps.ReplayFeed():
            file = root / step.file
            await either(market.replay(step.url, file, speed=step.speed, containing=step.containing))
        case steps.DropFeed():
            await either(market.drop(step.url))
        case steps.ResumeFeed():
            await either(market.resume(step.url))
        case steps.Push():
            await either(market.push(step.url, step.message, timeout=patience))
        case steps.AnswerOrders():
            await either(market.answer_orders(step.url, step.reply, then=step.then, status=step.status))
        case steps.SwitchNetwork():
            await either(market.go_offline() if step.do == "go_offline" else market.go_online())
