PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint screenshots peers

demo: .venv/.app
	$(BIN)/iac-tui demo

test: .venv/.dev peers
	$(BIN)/pytest -q -n auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

screenshots: .venv/.app
	$(BIN)/python -m tests.screenshots

# Real providers and servers need micromamba and npm. Without them their tests skip, and say why.
peers:
	-tests/support/install-peers
	-tests/support/install-extras

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e '.[dev]'
	$(BIN)/python -m compileall -q tests
	touch $@ .venv/.app
