PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder
# The tests start Python hundreds of times.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test quick traces connectors bench lint site

setup: .venv/.installed
	@$(BIN)/web3sentinel doctor --fix

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

# The example's bugs are planted, so finding them (exit code 1) is what should happen.
demo: setup
	@$(BIN)/python -m tests.support.npm anvil examples/perps
	@PERPS_BUGS=all $(BIN)/web3sentinel run --config examples/perps/web3sentinel.toml --no-model; test $$? -eq 1
	@echo "These bugs were planted, by PERPS_BUGS=all. To test the exchange without them:"
	@echo "  $(BIN)/web3sentinel run --config examples/perps/web3sentinel.toml"

test: setup
	@$(BIN)/python -m tests.support.npm anvil examples/perps clients/playwright $(dir $(wildcard tests/apps/*/package.json))
	$(PYTEST)

quick: setup
	$(PYTEST) -m "not slow"

# The rules' tests judge these, and need no browser. Record them again when a rule asks something new.
traces: setup
	rm -rf tests/check/traces
	RECORD_TRACES=1 $(BIN)/pytest --numprocesses 3 tests/check -m "not slow"

# Their packages take 1.3 GB, so `make test` leaves them out.
connectors: setup
	$(BIN)/pytest tests/more_connectors/check_pages.py

site: .venv/.installed
	$(BIN)/mkdocs build

bench: setup
	$(BIN)/python -m bench

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@$(BIN)/python -m tests.support.npm injected clients/playwright
	cd injected && npx tsc
	cd clients/playwright && npx tsc --noEmit
