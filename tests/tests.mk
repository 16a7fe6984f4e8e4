# Each tests/unit/test_*.c is a cmocka program; the other sources there are shared by all of them.
UNIT_SOURCES := $(wildcard tests/unit/test_*.c)
UNIT_SUPPORT := $(call objects_of,$(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c)))
UNIT_PROGRAMS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
UNIT_RUNS := $(UNIT_SOURCES:tests/unit/test_%.c=unit-%)
CLI_RUNS := $(patsubst tests/cli/test_%.py,cli-%,$(wildcard tests/cli/test_*.py))

.PHONY: test test-unit test-cli test-threads $(UNIT_RUNS) $(CLI_RUNS)

test: test-unit test-cli ## the unit and command-line tests

$(BUILD)/tests/%.o: FILE_FLAGS := -Itests -Wno-conversion
$(UNIT_PROGRAMS:=.o) $(UNIT_SUPPORT): | need-test

# The wrappers in tests/unit/failing_allocator.c let a test fail any one allocation, and those in
# blas_watch.c check the calls to BLAS.
$(UNIT_PROGRAMS): %: %.o $(UNIT_SUPPORT) $(BUILD)/libinternal.a
	$(call say,LINK,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(LIBS) -o $@ \
		-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign \
		-Wl,--wrap=cblas_sgemm,--wrap=cblas_dgemm,--wrap=cblas_ssyrk,--wrap=cblas_dsyrk

test-unit: $(UNIT_RUNS)
$(UNIT_RUNS): unit-%: $(BUILD)/tests/unit/test_%
	$(Q)OPENBLAS_NUM_THREADS=1 $<

test-cli: $(CLI_RUNS)
$(CLI_RUNS): cli-%: need-test $(PROGRAM)
	$(Q)SVDIMG=$(abspath $(PROGRAM)) $(PYTHON) -B -m unittest discover -s tests/cli -p test_$*.py

# die_after_fork=0 lets a forked child start threads, as tests have it do.
test-threads: export TSAN_OPTIONS := halt_on_error=1 die_after_fork=0 atexit_sleep_ms=0 \
	suppressions=$(abspath tests/tsan.supp)
test-threads: need-clang ## the unit tests, batches and archives under ThreadSanitizer
	$(Q)$(MAKE) -k test-unit cli-batches cli-archives cli-stack_files CC=clang \
		BUILD=$(BUILD)/tsan BLAS_LINK=shared CFLAGS='-O1 -gline-tables-only -fsanitize=thread'

-include $(UNIT_PROGRAMS:=.d) $(UNIT_SUPPORT:.o=.d)
