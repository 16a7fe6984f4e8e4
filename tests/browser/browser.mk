# Debian has no geckodriver, so unless one is on PATH it comes from conda-forge.
GECKODRIVER ?= $(or $(shell command -v geckodriver),$(BUILD)/geckodriver/bin/geckodriver)
$(BUILD)/geckodriver/bin/geckodriver:
	@command -v micromamba >/dev/null || { echo 'Put geckodriver or micromamba on PATH.' >&2; exit 1; }
	micromamba create -q -y -p $(abspath $(BUILD))/geckodriver -c conda-forge geckodriver

BROWSER_ENVIRONMENT = SVDIMG=$(abspath $(PROGRAM)) SVDIMG_LAB=$(abspath $(LAB_PAGE)) \
	GECKODRIVER=$(abspath $(GECKODRIVER))
BROWSER_RUNS := test-chromium test-firefox

.PHONY: test-browser $(BROWSER_RUNS)

test-browser: $(BROWSER_RUNS) ## the pages, in headless Chromium and Firefox

test-firefox: $(GECKODRIVER)
$(BROWSER_RUNS): test-%: need-browser $(PROGRAM) $(LAB_PAGE)
	$(Q)$(BROWSER_ENVIRONMENT) TEST_BROWSER=$* PYTHONPATH=$(abspath tests/cli) \
		$(PYTHON) -B -m unittest discover -s tests/browser
