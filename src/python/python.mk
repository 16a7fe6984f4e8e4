# The Python package. docs/python.md.
PYTHON_PACKAGE := $(BUILD)/python/svdimg
PYTHON_OBJECTS := $(call objects_of,$(wildcard src/python/native/*.c))
PYTHON_FILES := $(patsubst src/python/%,$(BUILD)/python/%, \
	$(wildcard src/python/svdimg/*.py src/python/svdimg/*.pyi src/python/svdimg/py.typed))
PYTHON_CFLAGS = -isystem "$$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')"

$(PYTHON_OBJECTS): FILE_FLAGS = $(PYTHON_CFLAGS)
$(PYTHON_OBJECTS): | need-python

# Where it can be static, OpenBLAS is the module's own, and NumPy's threads are never touched.
# Its Fortran library stays shared, and so needs no Fortran compiler.
OWN_BLAS = -Wl,-Bstatic $(BLAS_LIBS_shared) -Wl,-Bdynamic -l:libgfortran.so.5
PYTHON_BLAS = $(if $(shell $(CC) $(LDFLAGS) -shared -u LAPACKE_dsytrd_work $(OWN_BLAS) -o /dev/null \
	2>/dev/null && echo yes),$(OWN_BLAS),$(BLAS_LIBS_shared))

# info() has the very keys of the program's report, as the same code writes them.
$(BUILD)/libcli.a: $(CLI_OBJECTS)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(PYTHON_PACKAGE)/_native.abi3.so: $(PYTHON_OBJECTS) $(BUILD)/libcli.a $(BUILD)/libinternal.a
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared $^ -o $@ \
		-Wl,--exclude-libs,ALL,--gc-sections,--as-needed,--wrap=getenv \
		$(PYTHON_BLAS) $(OTHER_LIBS)

$(PYTHON_FILES): $(BUILD)/python/%: src/python/%
	$(Q)install -D -m 644 $< $@

.PHONY: python wheel
python: $(PYTHON_PACKAGE)/_native.abi3.so $(PYTHON_FILES) ## the Python package, in build/python/

wheel: python ## the Python package, as build/svdimg-*.whl
	$(Q)$(PYTHON) -B src/python/backend.py $(PYTHON_PACKAGE) $(BUILD)

-include $(PYTHON_OBJECTS:.o=.d)
