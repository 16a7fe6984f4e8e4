LEVELS_PROGRAM := $(BUILD)/tests/vectors/levels
LEVEL_TESTS := test-unit cli-format cli-stack_format cli-sizes cli-commands

.PHONY: test-vectors

# The tests hold every level to the same truths, stored pixels and sizes as the portable one.
test-vectors: $(LEVELS_PROGRAM) ## the tests that compute, at each vector level that this processor runs
	$(Q)levels=$$($< | xargs) && for level in $$levels; do \
		echo "Vector level: $$level" && SVDIMG_VECTORS=$$level $(MAKE) $(LEVEL_TESTS) || exit; \
	done && echo "Vector levels tested: $$levels (built: $(strip $(SIMD_LEVELS)))"

$(LEVELS_PROGRAM): %: %.o $(BUILD)/src/base/simd.o
	$(call say,LINK,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

-include $(LEVELS_PROGRAM).d
