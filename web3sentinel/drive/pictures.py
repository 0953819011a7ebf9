"""The page as the user saw it when they pressed a button, to be marked once a rule has said where."""

import base64
from dataclasses import dataclass
from typing import Self

from playwright.async_api import Page

from web3sentinel.drive.reader import READER, REFS_OF_A_FRAME
from web3sentinel.page.screen import Screen

MARK_COLOUR, QUALITY = "#ff2d78", 70
_BOXES_IN_VIEW = f"""refs => refs.flatMap(ref => {{
  const box = {READER}.element(ref)?.getBoundingClientRect();
  const isInView = box && box.top >= 0 && box.bottom <= innerHeight;
  return isInView ? [[ref, [box.x, box.y, box.width, box.height]]] : [];
}})"""
_OUTLINED = f"""async ([jpeg, [x, y, width, height]]) => {{
  const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), c => c.charCodeAt(0))]));
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [picture.width, picture.height];
  const pen = Object.assign(canvas.getContext("2d"), {{strokeStyle: "{MARK_COLOUR}", lineWidth: 3}});
  pen.drawImage(picture, 0, 0);
  pen.strokeRect(x - 4, y - 4, width + 8, height + 8);
  return canvas.toDataURL("image/jpeg", {QUALITY / 100}).split(",")[1];
}}"""


@dataclass(frozen=True)
class Picture:
    texts: dict[int, str]
    boxes: dict[int, list[float]]
    """Both by the element's reference."""
    jpeg: bytes

    @classmethod
    async def of(cls, page: Page, screen: Screen) -> Self:
        texts = _texts_on(screen)
        boxes = await page.evaluate(_BOXES_IN_VIEW, [ref for ref in texts if ref < REFS_OF_A_FRAME])
        return cls(texts, dict(boxes), await page.screenshot(type="jpeg", quality=QUALITY, scale="css"))

    async def marked(self, mark: int, page: Page) -> bytes:
        """Any page will do for the drawing."""
        jpeg = base64.b64encode(self.jpeg).decode()
        return base64.b64decode(await page.evaluate(_OUTLINED, [jpeg, self.boxes[mark]]))


def last_showing(said: str, mark: int, pictures: list[Picture], now: Screen) -> Picture | None:
    """None if the element still shows its part of what was `said`."""
    showing = [picture for picture in pictures if mark in picture.boxes and picture.texts[mark] in said]
    is_still_there = showing and _texts_on(now).get(mark) == showing[-1].texts[mark]
    return showing[-1] if showing and not is_still_there else None


def _texts_on(screen: Screen) -> dict[int, str]:
    """Without what a dialog lies over, where a mark would point at something else."""
    lines = [line for line in screen.lines if line.path and (line.dialog or not screen.dialog_controls)]
    fields = [control for control in screen.reachable if control.is_field and control.value]
    return {line.path[-1]: line.text for line in lines} | {field.ref: field.value for field in fields}
