"""The manual's snippets: each parses, each config is valid, and the recipes pass."""

import re
import tomllib

import pytest

from tests.support.cli import pytest_in
from tests.support.contracts import deploy
from tests.support.npm import ROOT, npm_project
from web3sentinel import Anvil
from web3sentinel.agent.plan import Plan
from web3sentinel.config.schema import Config

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def snippets(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_compiles_and_toml_fits_its_schema(page):
    for code in snippets(page, "python"):
        compile(code, page.name, "exec")
    for text in snippets(page, "toml"):
        (Plan if "ui_steps" in text else Config).model_validate(tomllib.loads(text))


@pytest.mark.slow
def test_the_recipes_on_the_example(tmp_path):
    npm_project("anvil")
    example = npm_project("examples/perps")
    (tmp_path / "web3sentinel.toml").write_text(
        f'root = "{example}"\n{(example / "web3sentinel.toml").read_text()}'
    )
    *recipes, _ = snippets(ROOT / "docs/recipes.md", "python")
    for number, code in enumerate(recipes):
        (tmp_path / f"test_{number}.py").write_text(code)
    ran = pytest_in(tmp_path)
    assert f"{len(recipes)} passed" in ran.output, ran.output


@pytest.mark.slow
def test_the_recipe_for_a_fork(tmp_path):
    code = snippets(ROOT / "docs/recipes.md", "python")[-1]
    (tmp_path / "test_fork.py").write_text(code)
    with Anvil() as network:
        token = network.rpc("eth_getCode", deploy(network, "TestUSDC", 0), "latest")
        network.rpc("anvil_setCode", re.search("0x\\w{40}", code)[0], token)
        network.mine()
        ran = pytest_in(tmp_path, "--sentinel-fork", network.url)
    assert "1 passed" in ran.output, ran.output
