LEVELS_PROGRAM := $(BUILD)/tests/vectors/levels

.PHONY: test-vectors

# The tests hold every level to the same truths, stored pixels and sizes as the portable one.
test-vectors: $(LEVELS_PROGRAM) ## `make test` at each vector level that this processor runs
	$(Q)levels=$$($< | xargs) && for level in $$levels; do \
		echo "Vector level: $$level" && SVDIMG_VECTORS=$$level $(MAKE) test || exit; \
	done && echo "Vector levels tested: $$levels (built: $(strip $(SIMD_LEVELS)))"

$(LEVELS_PROGRAM): %: %.o $(BUILD)/src/base/simd.o
	$(call say,LINK,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

-include $(LEVELS_PROGRAM).d
