PICTURES ?= samples
RUNS ?= 3

.PHONY: bench

bench: need-bench python $(PROGRAM) ## compare with peers on PICTURES=folder; PARTS="whole size" picks some
	$(Q)$(BROWSER_ENVIRONMENT) NPM_PACKAGE=$(abspath $(NPM_PACKAGE)) \
		PYTHONPATH=$(abspath $(BUILD)/python) \
		$(PYTHON) -B tests/bench/bench.py --runs $(RUNS) --plot $(BUILD)/rate-distortion.svg '$(PICTURES)' $(PARTS)
