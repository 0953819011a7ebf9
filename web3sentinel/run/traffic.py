"""Put the wallet requests, writes and timelines of a run's users into the report."""

from typing import Any

from web3sentinel.drive.environment import Environment
from web3sentinel.records.destinations import destination_of, destinations_of
from web3sentinel.records.report import ContextTimeline, Report, WalletSummary, Write
from web3sentinel.records.requests import writes_of
from web3sentinel.records.timeline import Entry, Timeline, WalletRequest

ENTRIES_OF_A_TIMELINE = 500


def record_traffic(environment: Environment, report: Report) -> None:
    visits = environment.visits
    if first := next((visit for visit in visits if visit.connected), next(iter(visits), None)):
        report.wallet = WalletSummary(address=first.address, connected=first.connected)
    writes: dict[tuple[object, ...], Write] = {}
    for visit in visits:
        timeline = visit.timeline
        report.wallet_requests += (_exported(request, timeline) for request in timeline.of(WalletRequest))
        entries = list(map(timeline.export, timeline.of(Entry)[:ENTRIES_OF_A_TIMELINE]))
        report.timelines.append(ContextTimeline(name=visit.name, entries=entries))
        for decision in map(timeline.export, writes_of(timeline, 0)):
            write = Write.model_validate(decision | {"url": decision["url"].partition("?")[0], "count": 0})
            writes.setdefault((write.action, write.method, write.url, write.rpc_method), write).count += 1
    report.writes += writes.values()
    report.provider_reads = sorted({method for visit in visits for method in visit.timeline.provider_reads})


def _exported(request: WalletRequest, timeline: Timeline) -> dict[str, Any]:
    to, selector = destination_of(request)
    exported = timeline.export(request) | {"to": to, "selector": selector}
    if request.method == "wallet_sendCalls":
        exported["calls"] = [{"to": to, "selector": selector} for to, selector in destinations_of(request)]
    return exported
