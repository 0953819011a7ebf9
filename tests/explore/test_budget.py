"""How the explorer shares its time."""

import asyncio
from types import SimpleNamespace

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

    async def _complete(self, action, needs):
        action.tried_after.append(needs)

    def _find(self, name):
        self.atlas.actions[(name,)] = Action(key=(name,), name=name, route="/", target=Target(name=name))


def test_forms_do_not_wait_for_the_end_of_a_long_survey():
    explorer = OnAnEndlessPage(SimpleNamespace(site=SimpleNamespace(config=Config(explore={"seconds": 0.1}))))
    explorer.atlas.routes["/"] = RouteVisit(route="/")
    block_on(asyncio.wait_for(explorer.explore(), 60))
    assert [len(action.tried_after) for action in explorer.atlas.actions.values()] == [1, 1]
