PYTHON ?= python3
VENV ?= .venv
ARGS ?= john angry meeting park wolf --ending sad
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: story demo test test-installs chromium

story: $(VENV)/.installed
	@$(BIN)/storygen write $(ARGS)

demo: $(VENV)/.installed-parser
	@$(BIN)/storygen demo

test: $(VENV)/.installed-parser chromium
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

test-installs: $(VENV)/.installed-parser chromium
	PYTHON=$(PYTHON) BIN=$(abspath $(BIN)) tests/installs.sh

# The browser tests need it. Only root can install it here, as on a CI machine.
chromium:
	@[ -n "$$CHROMIUM" ] || command -v chromium >/dev/null || command -v google-chrome >/dev/null || \
		{ apt-get update -qq && apt-get install -qq --yes --no-install-recommends chromium; } >/dev/null || \
		{ echo "Install Chromium, or name it in the variable CHROMIUM." >&2; exit 1; }

$(VENV)/.installed: pyproject.toml constraints.txt
	@echo "Installing into $(VENV); the first time takes a few minutes." >&2
	@$(PYTHON) -m venv $(VENV)
	@$(INSTALL) . >&2
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	@$(INSTALL) '.[dev,demo,events]' >&2
	@touch $@

# spaCy's English parser is on no Python index. Where its own downloader cannot reach it, conda-forge has it.
$(VENV)/.installed-parser: $(VENV)/.installed-dev
	@$(BIN)/python -m spacy download en_core_web_sm >/dev/null 2>&1 || { \
		echo "spaCy's downloader failed; taking the parser from conda-forge with micromamba." >&2 && \
		micromamba create --quiet --yes --no-deps --channel conda-forge --prefix $(abspath $(VENV))/parser \
			spacy-model-en_core_web_sm=3.8 >&2 && \
		find $(VENV)/parser -maxdepth 4 -name 'en_core_web_sm*' -prune -exec cp -R {} $(VENV)/lib/python3*/site-packages ';' ; }
	@$(BIN)/python -c 'import en_core_web_sm'
	@touch $@
