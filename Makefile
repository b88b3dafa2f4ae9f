PYTHON ?= python3
VENV ?= .venv
ARGS ?= john angry meeting park wolf --ending sad
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: story test

story: $(VENV)/.installed
	@$(BIN)/storygen write $(ARGS)

test: $(VENV)/.installed-parser
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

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
