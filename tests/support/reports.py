"""Reports to render: an ordinary one, and one with given text wherever a page or a model has a say."""

from web3sentinel.records.findings import Finding, Location, finding_id
from web3sentinel.records.intent import BalanceChange, Effects, Intent, TokenAmount
from web3sentinel.records.report import (
    ActionCoverage,
    AppState,
    Change,
    Comparison,
    ContextTimeline,
    FlowResult,
    FunctionCoverage,
    Report,
    RouteVisit,
    Stage,
    WalletSummary,
    Write,
)
from web3sentinel.records.steps import Check, Click, Connect, Open, Submit, Type
from web3sentinel.records.timeline import Timeline, WalletRequest

ACCOUNT = "0x52908400098527886E0F7030069857D2E4169EE7"
STEPS = [Open(url="/trade"), Connect(), Type(target="Collateral", text="25"), Submit(target="Open long")]


def finding(rule, severity="high", status="confirmed", **fields):
    defaults = {"id": finding_id(rule), "route": "/trade", "title": f"A case of {rule}", "steps": STEPS}
    return Finding(rule=rule, severity=severity, status=status, **defaults | fields)


def mined(summary, symbol="USDC"):
    loss = BalanceChange(holder=ACCOUNT, amount=TokenAmount(raw=-250_000_000, symbol=symbol, decimals=6))
    request = WalletRequest(
        method="eth_sendTransaction",
        account=ACCOUNT,
        outcome="mined",
        intent=Intent(summary=summary, action="open"),
        effects=Effects(succeeded=True, balance_changes=(loss,)),
    )
    return Timeline().export(request)


def failed_run():
    request = mined("open a long with 250 USDC")
    mismatch = finding(
        "amount-mismatch",
        "critical",
        title="The transaction carries ten times the amount that was typed",
        control="Open long",
        expected="25 USDC, as typed into Collateral",
        actual="The wallet was asked to send 250 USDC",
        requests=[request],
        screenshot="trade.jpg",
        location=Location(file="app/[market]/Ticket.tsx", line=41, by="text"),
        trace="traces/001.zip",
        count=2,
    )
    return Report(
        verdict="fail",
        url="http://localhost:3000",
        chain="anvil, chain 31337",
        started="2026-01-05T10:00:00+00:00",
        seconds=84,
        wallet=WalletSummary(address=ACCOUNT, connected=True),
        stages={
            "boot": Stage(status="complete", seconds=12),
            "explore": Stage(status="complete", seconds=61),
            "agent": Stage(status="incomplete", reason="AI_PROVIDER_UNAVAILABLE", detail="503", gates=False),
            "audit": Stage(),
        },
        findings=[
            finding("accessibility", "low"),
            finding("double-submit", "medium"),
            finding("stale-value", status="suspected", note="The faucet ran dry before the replay."),
            finding("page-error", status="refuted"),
            finding("unlimited-approval", accepted=True),
            finding("misleading-label", "critical", source="model"),
            finding("wrong-fee", status="refuted", source="model"),
            mismatch,
        ],
        flows=[
            FlowResult(name="Open a position", status="passed", steps=STEPS, steps_done=4),
            FlowResult(
                name="Close a position",
                status="failed",
                steps=[Open(url="/portfolio"), Click(target="Close"), Check(text="Closed")],
                steps_done=1,
                error='"Close" is disabled',
            ),
        ],
        routes=[
            RouteVisit(route="/trade", title="Trade", screenshot="trade.jpg"),
            RouteVisit(route="/rewards", error="HTTP 500"),
        ],
        actions=[
            ActionCoverage(route="/trade", control="Open long", status="tested"),
            ActionCoverage(route="/vault", control="Stake", status="untested", reason="No funds for it"),
        ],
        wallet_requests=[request],
        writes=[
            Write(
                action="blocked",
                method="POST",
                url="https://metrics.example/events",
                reason="a write to a third party",
                body={"event": "view"},
                allow_with='allow_writes = ["https://metrics.example/events"]',
            ),
            Write(action="allowed", method="POST", url="http://localhost:3000/api/orders", count=3),
        ],
        timelines=[ContextTimeline(name="explore /trade", entries=[request])],
    )


def explored(states, actions):
    """A run of an app with about six states to a page, and actions of every result."""
    ways = ['click "Withdraw"', 'after "Deposit"', 'click "Manage position"', 'click "Advanced settings"']
    names = [("Swap", "swapExactTokensForTokens"), ("Approve USDC", "approve"), ("Claim rewards", "claim")]
    report = Report(stages={"explore": Stage(status="incomplete", reason="ACTIONS_UNTESTED")})
    for number in range(states):
        page, place = divmod(number, 6)
        parent = f"s{number - 1 - (place > 2) * (page % 3)}" if place else None
        via = ways[number % 4] if place else ""
        report.states.append(AppState(id=f"s{number}", route=f"/pool/{page}", parent=parent, via=via))
    for number in range(actions):
        state, (control, function) = report.states[number * 7 % 53 % states], names[number % 3]
        status = ["tested", "untested", "partly tested", "untested", "tested"][number % 5]
        action = ActionCoverage(
            id=f"action-{number:08x}",
            route=state.route,
            state=state.id,
            control=control,
            function=function,
            status=status,
            reason=None if status == "tested" else f"The button stayed 'Insufficient balance' ({number})",
            accepted=number % 5 == 3,
            steps=[] if status == "untested" else STEPS,
        )
        report.actions.append(action)
    return report


def report_saying(text, findings=1):
    steps, request = [Click(target=text)], mined(text, text)
    said = dict.fromkeys(
        ["id", "route", "control", "title", "expected", "actual", "note", "screenshot", "trace"], text
    )
    said["location"] = Location(file=text, line=1, by="text")
    kinds = [{}, {"status": "suspected"}, {"accepted": True}, {"source": "model"}, {"severity": "low"}]
    return Report(
        verdict="fail",
        url=text,
        chain=text,
        comparison=Comparison(new=[Change(id=text, title=text, route=text)]),
        stages={"boot": Stage(status="incomplete", reason=text, detail=text)},
        findings=[finding("rule", steps=steps, requests=[request], **said | kind) for kind in kinds]
        * findings,
        flows=[FlowResult(name=text, status="failed", steps=steps, steps_done=0, error=text)],
        routes=[RouteVisit(route=text, title=text), RouteVisit(route=text, error=text)],
        states=[AppState(id="a", route=text, via=text), AppState(id="b", route="/", parent="a", via=text)],
        actions=[
            ActionCoverage(
                id=text, route=text, control=text, status="untested", reason=text, function=text, state="b"
            )
        ],
        functions=[FunctionCoverage(name=text, to=text, outcome=text, named_in=text)],
        wallet_requests=[request],
        writes=[
            Write(action="blocked", method=text, url=text, reason=text, body={text: text}, allow_with=text)
        ],
        timelines=[ContextTimeline(name=text, entries=[request])],
    )
