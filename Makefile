PYTHON ?= python3
PEER_PYTHON ?= python3.14
BIN := .venv/bin

.PHONY: up test bench peers lint browser constraints screenshots

# Start everything. Options go in ARGS, as in `make up ARGS="--port 8080"`.
up: .venv/installed
	@exec $(BIN)/roamkin up $(ARGS)

# DATA names a folder of real photos and places for the tests that measure accuracy.
# Two processes share the cores, so torch keeps to one thread in each.
test: .venv/installed-dev browser
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup $(if $(DATA),--data="$(DATA)") $(ARGS)

# Time every route, page, command and job, and write build/bench/report.md. ARGS=--help lists the choices.
bench: .venv/installed-dev peers
	$(if $(DATA),,$(error Name the folder of real photos and places, as in `make bench DATA=folder`))
	PYTHONPATH=. $(BIN)/python benchmarks/bench.py "$(DATA)" $(ARGS)

peers: build/peers/installed

build/peers/installed: benchmarks/peers.txt
	$(PEER_PYTHON) -m venv build/peers
	build/peers/bin/pip install --requirement $<
	@touch $@

# mypy has low priority, so that beside the tests it takes only the time in which they wait.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	nice -n 19 $(BIN)/mypy
	$(BIN)/lint-imports

# The tests use a Chromium on PATH, else Playwright's own.
browser: .venv/installed-dev
	@{ command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium; } \
		|| $(BIN)/playwright install chromium

# Redraw the README's pictures, from a temporary stack with the starter catalogue.
screenshots: .venv/installed-dev browser
	$(BIN)/python -m tests.screenshots

# Pin what is installed now.
constraints: .venv/installed-dev
	$(BIN)/pip list --format=freeze --exclude roamkin --exclude pip > constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Roamkin needs Python 3.15 or later; name one with PYTHON=.")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable '.[all]'
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	@touch .venv/installed $@
