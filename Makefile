PYTHON ?= python3
TIMEOUT ?= 10
CASES ?= $(foreach set,scalar bounds steps lemmas,benchmarks/cases/$(set).claims)
BIN := .venv/bin
INSTALLED := .venv/installed
OPENREVIEW := tests/reports/openreview/node_modules
RELEASE := build/release/bin/python
LAYERS := claims checkers counterexamples reports

.NOTPARALLEL:
.PHONY: baseline bench facts released test test-oldest test-newest demo universality example lint types links trusted

test: $(INSTALLED) $(OPENREVIEW) lint types
	$(BIN)/pytest -q -n 2
	$(BIN)/python benchmarks/baseline.py --sample

# The tests in a fresh environment, with each dependency at its lower bound or at its latest release.
# Run the first with the oldest PYTHON that we allow, and the second with the newest that there is.
test-oldest: PINS = grep -oE '[a-z0-9-]+>=[0-9.]+' pyproject.toml | sed 's/>=/==/'
test-newest: PINS = true
test-oldest test-newest:
	$(PYTHON) -m venv --clear build/$@
	$(PINS) > build/$@/pins.txt
	build/$@/bin/python -m pip install -q -c build/$@/pins.txt -e ".[all]" build ipykernel
	build/$@/bin/pytest -q

# The paper has false steps, so `check` would exit with 1. `report` shows the same verdicts and exits with 0.
# The short review runs on the core that is idle while the other run starts up.
demo: $(INSTALLED)
	$(BIN)/lemmacheck report claims/papers/attention_review.claims --quiet --timeout $(TIMEOUT) -o build/review.md & \
	$(BIN)/lemmacheck report claims/papers/attention.claims --quiet --timeout $(TIMEOUT) \
		$(foreach ending,md tex html pdf,-o build/appendix.$(ending)) && wait $$!

# The appendix that also has our proofs of the paper's theorems. It fails if one of those is not proved.
universality: $(INSTALLED)
	$(BIN)/lemmacheck check claims/papers/attention_universality.claims --quiet --timeout $(TIMEOUT)
	$(BIN)/lemmacheck report claims/papers/attention_results.claims --quiet --timeout $(TIMEOUT) \
		$(foreach ending,md pdf,-o build/results.$(ending))

# Each case's verdict against the stored one.
baseline: $(INSTALLED)
	$(BIN)/python benchmarks/baseline.py

# Our speed beside the first release's, and our scores beside its, z3's and cvc5's. CASES may name folders of .smt2 files.
bench: $(INSTALLED) $(RELEASE)
	$(BIN)/python benchmarks/speed.py --beside $(RELEASE)
	$(BIN)/python benchmarks/peers.py --beside $(RELEASE) --timeout $(TIMEOUT) $(CASES)

$(RELEASE):
	$(PYTHON) -m venv build/release
	git archive c381110 --prefix release/ -o build/release.tar
	$@ -m pip install -q build/release.tar

example: | .venv
	$(BIN)/python tests/reports/example.py $(TIMEOUT)

# Proves the lemmas of checkers/facts that have no valid certificate, or those named in ONLY.
facts: | .venv
	$(BIN)/python -m lemmacheck.cli.prove_facts $(ONLY)

# Replays every certificate that a release stored, or those with a word of ONLY in their name.
released: | .venv
	$(BIN)/python tests/released/archive.py $(ONLY)

lint: links
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd build/links && ../../$(BIN)/lint-imports --no-cache --no-logo ../../pyproject.toml

types: links
	cd build/links && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p lemmacheck

# mypy and import-linter cannot follow setuptools' package-dir, so they get the installed layout as a folder of links.
links: | .venv
	@mkdir -p build/links/lemmacheck
	@find build/links/lemmacheck -maxdepth 1 -type l ! -exec test -e {} \; -delete
	@for path in lemmacheck/*.py lemmacheck/[a-z]* $(LAYERS); do \
		test -e build/links/lemmacheck/$${path##*/} || ln -s ../../../$$path build/links/lemmacheck/; done

# Counts the lines behind some verdicts, for docs/internals/trust.md.
trusted: | .venv
	$(BIN)/python tests/kernel/trusted.py

# The Markdown and MathJax that OpenReview loads. Without npm, their tests are skipped.
$(OPENREVIEW): $(dir $(OPENREVIEW))package.json
	if command -v npm > /dev/null; then cd $(@D) && npm install --silent --no-package-lock --ignore-scripts && touch $(@F); fi

.venv:
	@$(MAKE) --no-print-directory $(INSTALLED)

$(INSTALLED): pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e ".[all,dev]"
	$(BIN)/python -m compileall -q lemmacheck $(LAYERS)
	@touch $@
