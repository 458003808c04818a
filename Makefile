PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --system-certs --compile-bytecode --python $(BIN)/python

.PHONY: demo test lint bench

demo: .venv/core
	$(BIN)/proxygap demo

test: .venv/dev
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint --processes=0 models

bench: .venv/core
	$(BIN)/python -m benchmarks.whole_job

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'uv>=0.14'

.venv/core: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/core
