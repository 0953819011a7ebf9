"""How the explorer shares its time."""

import asyncio
from types import SimpleNamespace

from web3sentinel.check.rule import Recipe
from web3sentinel.config.schema import Config
from web3sentinel.core import block_on
from web3sentinel.explore.atlas import Action
from web3sentinel.explore.explorer import Explorer
from web3sentinel.records.report import RouteVisit
from web3sentinel.records.steps import Target


class OnAnEndlessPage(Explorer):
    """Its survey finds a form, goes on until that has been tried, and then finds another."""

    async def _survey(self, route):
        self._find("early")
        while not self.atlas.actions[("early",)].tried_after:
            await asyncio.sleep(0.01)
        self._find("late")

    async def _complete(self, action, needs, decided):
        action.tried_after.append(needs)

    def _find(self, name):
        self.atlas.actions[(name,)] = Action(key=(name,), name=name, route="/", target=Target(name=name))


class WithALongFollowUp(OnAnEndlessPage):
    """The deposit works, and the survey after it lasts until the rest has begun."""

    async def _survey(self, route):
        self._find("deposit")
        self._find("withdraw")

    async def _complete(self, action, needs, decided):
        action.tried_after.append(needs)
        if action.name == "deposit":
            action.done, action.recipe = True, Recipe(target=action.target)
            self._followed_up.add(action)
            decided.set_result(None)
            while not action.probed or [action] not in self.atlas.actions[("withdraw",)].tried_after:
                await asyncio.sleep(0.01)

    async def _probe(self, action):
        action.probed = True


class WithAFaucet(OnAnEndlessPage):
    async def _survey(self, route):
        self.atlas.faucets.append(
            Action(key=("faucet",), name="faucet", route="/", target=Target(name="faucet"))
        )
        self.atlas.looked_at.add(route)
        await super()._survey(route)


def explored(kind, seconds):
    config = Config(explore={"seconds": seconds})
    explorer = kind(SimpleNamespace(site=SimpleNamespace(config=config)))
    explorer.atlas.routes["/"] = RouteVisit(route="/")
    block_on(asyncio.wait_for(explorer.explore(), 60))
    return explorer.atlas.actions.values()


def test_probes_and_second_goes_do_not_wait_for_the_survey_after_a_success():
    deposit, withdraw = explored(WithALongFollowUp, 300)
    assert deposit.probed
    assert withdraw.tried_after == [[], [deposit]]


def test_forms_do_not_wait_for_the_end_of_a_long_survey():
    assert [len(action.tried_after) for action in explored(OnAnEndlessPage, 0.1)] == [1, 1]


def test_forms_wait_no_longer_once_there_is_a_faucet():
    assert [len(action.tried_after) for action in explored(WithAFaucet, 3000)] == [1, 1]
