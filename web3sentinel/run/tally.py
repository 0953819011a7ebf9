"""Put what happened in a site's contexts into the report."""

from web3sentinel.browser.site import Site
from web3sentinel.records.report import ContextTimeline, Report, WalletSummary, Write
from web3sentinel.records.requests import writes_of
from web3sentinel.records.timeline import Entry, WalletRequest

ENTRIES_OF_A_TIMELINE = 500


def tally(site: Site, report: Report) -> None:
    visits = site.visits
    if first := next((visit for visit in visits if visit.connected), next(iter(visits), None)):
        report.wallet = WalletSummary(address=first.address, connected=first.connected)
    writes: dict[tuple[object, ...], Write] = {}
    for visit in visits:
        timeline = visit.timeline
        report.wallet_requests += map(timeline.export, timeline.of(WalletRequest))
        entries = list(map(timeline.export, timeline.of(Entry)[:ENTRIES_OF_A_TIMELINE]))
        report.timelines.append(ContextTimeline(name=visit.name, entries=entries))
        for decision in map(timeline.export, writes_of(timeline, 0)):
            write = Write.model_validate(decision | {"url": decision["url"].partition("?")[0], "count": 0})
            writes.setdefault((write.action, write.method, write.url, write.rpc_method), write).count += 1
    report.writes += writes.values()
