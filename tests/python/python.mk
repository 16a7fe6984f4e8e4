.PHONY: test-python lint-python
test-python: need-pytest python $(PROGRAM) ## the Python package, with Pillow, Zarr and Dask
	$(Q)PYTHONPATH=$(abspath $(BUILD)/python) SVDIMG=$(abspath $(PROGRAM)) \
		$(PYTHON) -B -m pytest -q -p no:cacheprovider tests/python

lint: lint-python
lint-python: need-lint need-pytest
	$(Q)flake8 --max-line-length 100 src/python
	$(Q)mypy

.PHONY: test-pip
test-pip: need-install need-pytest python ## install the Python package in each way, and use it
	$(Q)tests/install/python.sh $(PYTHON) $(PYTHON_PACKAGE)
