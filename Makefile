PYTHON ?= python3
# The demo has an environment of its own, to show that a gate needs neither Playwright nor a browser.
DEMO := .venv-demo/bin
DEV := .venv/bin
# The system's Python is an optimised build, which pyenv's is not, and runs the tests a fifth faster.
FITS := import sys, ensurepip; assert sys.version_info >= (3, 11); print(sys.executable)
DEV_PYTHON ?= $(shell /usr/bin/python3 -c '$(FITS)' 2>/dev/null || echo $(PYTHON))
# A file stays with one worker, since its tests share a browser or a recording.
PYTEST := $(DEV)/pytest -q --dist loadfile --no-loadscope-reorder

.PHONY: demo check test all-tests fast-tests browser lint recordings bench
# Tests and benchmarks start volo hundreds of times, and without cached bytecode each start takes twice as long.
unexport PYTHONDONTWRITEBYTECODE

demo: $(DEMO)/.installed
	@echo "A careful agent, on recordings of four real sites. This must be SHIP:"
	$(DEMO)/volo gate
	@echo; echo "A script that never looks at the page. This must be NO-SHIP:"
	$(DEMO)/volo gate scenarios/checkout.yaml --agent examples/shop/agents.py:blind; test $$? -eq 1

check:
	$(MAKE) --jobs 2 lint fast-tests

test:
	$(MAKE) --jobs 2 lint all-tests

all-tests: browser
	$(PYTEST) -n 5

fast-tests: $(DEV)/.installed
	$(PYTEST) -n 2 -m "not browser and not slow"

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
	$(DEV)/python -m tests.support.tip_jar

bench: browser
	$(DEV)/python benchmarks/speed.py
	$(DEV)/python benchmarks/growth.py
	$(DEV)/python benchmarks/recording_apps.py

$(DEMO)/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	$(DEMO)/pip install --quiet --editable .
	touch $@

$(DEV)/.installed: pyproject.toml
	$(DEV_PYTHON) -m venv --clear .venv
	$(DEV)/pip install --quiet uv
	$(DEV)/uv pip install --quiet --python $(DEV)/python --editable ".[dev]"
	touch $@
