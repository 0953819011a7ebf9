"""Complete an action as a user would, then put it through each rule's probes."""

from collections import deque
from collections.abc import Sequence

from web3sentinel.check.attempt import Attempt
from web3sentinel.check.rule import Recipe
from web3sentinel.errors import StepFailed
from web3sentinel.explore.atlas import Action
from web3sentinel.explore.filling import amounts_to_try, fill
from web3sentinel.explore.outcome import record
from web3sentinel.explore.visitor import Visitor
from web3sentinel.page.forms import form_of
from web3sentinel.page.screen import Screen, shape
from web3sentinel.records.steps import Step, Submit, Type


class Trial:
    def __init__(self, visitor: Visitor, action: Action) -> None:
        self._visitor, self._action = visitor, action
        self.blank = visitor.screen
        """The action's screen, untouched."""

    async def complete(self) -> None:
        visitor, action = self._visitor, self._action
        await self._arrive()
        if action.signs_in:
            action.done = True
            return
        recipe = None
        for amount in amounts_to_try(action, self.blank, visitor.driver.tab.timeline):
            if recipe:
                await self._start_over(recipe)
            recipe = await fill(visitor, action, amount, earlier=recipe)
            await visitor.do([Submit(target=action.target, optional=True)])
            attempt = Attempt.of(visitor.driver)
            action.hangs = "action-hangs" in await visitor.judge(action.key)
            if attempt.went_through or (attempt.main and not action.recipe):
                action.recipe, action.needs = recipe, visitor.needs
            record(action, visitor)
            if action.done or action.hangs or (attempt.moment.presses and not self._is_on_screen()):
                return

    async def probe(self, probes: deque[Sequence[Step]]) -> list[str]:
        """Take probes off the queue, until one has used the action up. Returns why some could not be made."""
        visitor, action, problems = self._visitor, self._action, []
        assert action.recipe
        await self._arrive()
        is_first, went_through = True, False
        while probes:
            try:
                if not is_first:
                    await self._start_over(action.recipe)
                is_first = False
                if went_through and not self._is_on_screen():
                    break
                await visitor.do(probes[0])
                attempt = visitor.attempt
                if attempt and attempt.step.mishap and not attempt.evidence:
                    raise StepFailed(f"Could not {attempt.step}: it led to no request.")
                went_through |= bool(attempt and attempt.went_through)
                await visitor.judge(action.key)
            except StepFailed as error:
                if went_through:
                    break
                problems.append(str(error))
            probes.popleft()
        return problems

    async def _arrive(self) -> None:
        visitor, target = self._visitor, self._action.target
        await visitor.arrive(self._action.route, self._action.reach)
        if not self._action.signs_in and not visitor.screen.find(target):
            await visitor.driver.tab.until(lambda screen: screen.find(target), visitor.driver.patience / 2)
            visitor.last.after = await visitor.driver.tab.settle()
        self.blank = visitor.screen

    async def _start_over(self, recipe: Recipe) -> None:
        """Empty the form. Reload if a message lingers, for the next one could not be told from it."""
        visitor = self._visitor
        if not await visitor.restore_wallet() and self._is_on_screen():
            if recipe.amount:
                await visitor.driver.perform(Type(target=recipe.amount.target, text="", optional=True))
            same_buttons = self._buttons(visitor.screen) == self._buttons(self.blank)
            if same_buttons and not visitor.screen.lines_since(self.blank):
                visitor.here = list(self._action.reach)
                return
        await self._arrive()

    def _is_on_screen(self) -> bool:
        screen = self._visitor.screen
        return screen.find(self._action.target) in screen.reachable

    def _buttons(self, screen: Screen) -> list[tuple[str, bool]]:
        anchor = screen.find(self._action.target)
        form = anchor and form_of(screen, anchor)
        return [(shape(c.name), c.disabled) for c in (form.buttons if form else [anchor]) if c]
