# Every target does its own set-up on Debian or Ubuntu, using sudo only if a package is missing.

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
SYSTEM := libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-noto-core ca-certificates

.PHONY: demo install test lint wheel-check benchmark lock system

demo: install
	$(BIN)/forecaster demo

install: system .venv/.installed

test: system .venv/.installed-dev
	@scripts/need-packages poppler-utils chromium chromium-driver
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: install
	scripts/check-wheel $(BIN)/python

benchmark: system .venv/.installed-dev
	$(BIN)/python -m tests.benchmarks.commands $(DATA)

# Needs uv. Add UPGRADE=--upgrade to move to newer versions.
lock:
	uv pip compile --quiet --all-extras --python-version 3.11 --no-header --no-annotate $(UPGRADE) \
		pyproject.toml --output-file constraints.txt

system:
	@scripts/need-packages $(SYSTEM)

$(BIN)/pip:
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/need-packages python3-venv
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q forecaster
	@touch $@

# The old DuckDB is for the test that analysts' clients can open the snapshot.
.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[train,dev]'
	$(BIN)/python -m compileall -q forecaster
	$(BIN)/python -m pip install --quiet --upgrade --target .venv/old-duckdb duckdb==1.4.5
	@touch $@ .venv/.installed
