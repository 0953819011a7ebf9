"""An entry accepts what had been seen when it was accepted, and no more."""

from web3sentinel.confirm.gate import Baseline, accept, read_baseline
from web3sentinel.confirm.shrinking import Part, Plot
from web3sentinel.page.texts import shape
from web3sentinel.records.findings import Finding
from web3sentinel.records.steps import Connect, Open, Submit, Type


def astray(*buttons, identity="wrong-chain-unguarded-1"):
    titles = [f'"{button}" sends on the wrong chain' for button in buttons]
    rule, seen = identity.rpartition("-")[0], list(map(shape, titles))
    return Finding(id=identity, rule=rule, severity="high", route="/", title=titles[0], sightings=seen)


def test_a_new_bug_does_not_hide_behind_an_accepted_one(tmp_path):
    accept([astray("Deposit")], [], file := tmp_path / "baseline.json")
    baseline = read_baseline(file)
    assert baseline.accepts(astray("Deposit"))
    assert not baseline.accepts(astray("Deposit", "Withdraw"))
    assert not baseline.accepts(astray("Withdraw"))


def test_a_released_entry_accepts_what_its_title_names_under_any_id():
    released = Baseline(format=1, accepted={"wrong-chain-unguarded-0": '"Deposit" sends on the wrong chain'})
    assert released.accepts(astray("Deposit"))
    assert not released.accepts(astray("Deposit", "Withdraw"))
    assert not released.accepts(astray("Deposit", identity="false-success-1"))


def test_entries_that_no_longer_occur_are_listed_and_can_be_pruned(tmp_path):
    gone = astray("Swap", identity="wrong-chain-unguarded-2")
    accept([astray("Deposit"), gone], [], file := tmp_path / "baseline.json")
    assert list(read_baseline(file).unused([astray("Deposit")], [])) == [gone.id]
    accept([], [], file, without=[gone.id])
    assert list(read_baseline(file).accepted) == ["wrong-chain-unguarded-1"]


def test_the_likely_plot_has_one_connect_no_idle_part_and_a_plain_amount():
    idle, earlier = (
        Part((Open(url="/x"),), may_matter=False),
        Part((Open(url="/"), Connect(), Submit(target="Mint"))),
    )
    last = Part((Open(url="/vault"), Connect(), Type(target="Amount", text="-520.5")), matters=True)
    plot = Plot((idle, earlier, last)).likely.with_a_plain_amount
    assert plot.steps == [*earlier.steps, Open(url="/vault"), Type(target="Amount", text="-1")]
    assert [shorter.steps[:2] for _, shorter in plot.without_one_part()] == [[Open(url="/vault"), Connect()]]
