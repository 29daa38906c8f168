PYTHON ?= $(firstword $(foreach p,python3 python3.13 python3.12 python3.11,$(shell \
	$(p) -c 'import sys, ensurepip; (3, 11) <= sys.version_info < (3, 14) and print("$(p)")' 2>/dev/null)))
JAVA = $(if $(JAVA_HOME),$(JAVA_HOME)/bin/java,java)
BIN = .venv/bin
export MLFLOW_DISABLE_TELEMETRY ?= true

.PHONY: setup java train test ui bench

setup: java .venv/.ready

java:
	@"$(JAVA)" -version 2>&1 | grep -Eq 'version "(1[7-9]|[2-9][0-9])' || \
		{ echo "Install Java 17 or later (Debian: apt install openjdk-17-jre-headless), or set JAVA_HOME." >&2; exit 1; }

.venv/.ready: pyproject.toml
	@"$(PYTHON)" -c 'import sys, ensurepip; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null || \
		{ echo "Install Python 3.11, 3.12 or 3.13 with its venv module (Debian: apt install python3-venv)." >&2; exit 1; }
	"$(PYTHON)" -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@$(BIN)/python -m compileall -q src
	@touch $@

train: setup
	$(BIN)/sparksweep train $(ARGS)

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest $(ARGS)

ui: setup
	$(BIN)/mlflow ui --host 127.0.0.1 --workers 1 $(ARGS)

bench: setup
	$(BIN)/python benchmarks/speed.py $(ARGS)
