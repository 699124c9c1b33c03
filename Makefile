PYTHON ?= python3
# The demo has an environment of its own, to show that a gate needs neither Playwright nor a browser.
DEMO := .venv-demo/bin
DEV := .venv/bin

.PHONY: demo test browser lint recordings bench
# Tests and benchmarks start volo hundreds of times, and without cached bytecode each start takes twice as long.
unexport PYTHONDONTWRITEBYTECODE

demo: $(DEMO)/.installed
	@echo "A careful agent, on recordings of four real sites. This must be SHIP:"
	$(DEMO)/volo gate
	@echo; echo "A script that never looks at the page. This must be NO-SHIP:"
	$(DEMO)/volo gate scenarios/checkout.yaml --agent examples/shop/agents.py:blind; test $$? -eq 1

test:
	$(MAKE) --jobs 2 lint browser
	$(DEV)/pytest -q -n 4 --dist loadfile --no-loadscope-reorder

browser: $(DEV)/.installed
	$(DEV)/python scripts/ensure_browser.py

lint: $(DEV)/.installed
	$(DEV)/ruff check
	$(DEV)/ruff format --check
	$(DEV)/mypy
	$(DEV)/lint-imports

recordings: browser
	$(DEV)/python examples/record_all.py
	$(DEV)/python examples/record_starter.py

bench: browser
	$(DEV)/python benchmarks/speed.py
	$(DEV)/python benchmarks/growth.py

$(DEMO)/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	$(DEMO)/pip install --quiet --editable .
	touch $@

$(DEV)/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(DEV)/pip install --quiet uv
	$(DEV)/uv pip install --quiet --python $(DEV)/python --editable ".[dev]"
	touch $@
