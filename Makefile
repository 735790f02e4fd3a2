# The newest Python that jax and TensorFlow support. The variable lets pyenv's shims find it too.
PYTHONS := 3.14 3.13 3.12 3.11
PYTHON ?= $(or $(shell for v in $(PYTHONS); do PYENV_VERSION=$$v python$$v \
	-c 'import ensurepip, sys; print(sys.executable)' 2>/dev/null && break; done),python3)
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo browser test lint bench lock

install: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml
	test -d .venv || "$(PYTHON)" -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements.txt -e .
	$(BIN)/python -m compileall -q amrjax
	touch $@

demo: $(INSTALLED)
	@grep -v "^#" docs/graphs.amr && echo
	$(BIN)/amrjax generate --model builtin://generator-small --input docs/graphs.amr

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The report's test needs a browser, which pip cannot install. Without one, it is skipped.
browser:
	-command -v chromium || test "$$(id -u)" != 0 || (apt-get update -qq && \
		apt-get install -qq --no-install-recommends chromium fonts-dejavu-core)

test: lint browser
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

bench: $(INSTALLED)
	$(BIN)/pip install --quiet torch==2.13.0 transformers==5.27.1 peft==0.22.0 ctranslate2==4.9.4
	$(BIN)/pytest --quiet tests/benchmarks tests/backbones/test_t5.py
	$(BIN)/python -m benchmarks.speed $(if $(OUT),--out "$(OUT)") $(ARGS)

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header \
		--no-annotate pyproject.toml -o requirements.txt
