.PHONY: test-npm fuzz-32

test-npm: need-browser $(PROGRAM) $(NPM_PACKAGE) ## install the npm package elsewhere, and use it from Node
	$(Q)SVDIMG=$(abspath $(PROGRAM)) PYTHONPATH=$(abspath tests/cli) $(PYTHON) -B -m unittest discover -s tests/web

test-npm test-chromium test-firefox: export NPM_PACKAGE := $(abspath $(NPM_PACKAGE))
test-chromium test-firefox: $(NPM_PACKAGE)

# The sources of the WebAssembly decoder, as a 32-bit x86 program: there the sanitisers can guide a
# fuzzer, and size_t is as narrow.
FUZZ_32 := $(BUILD)/fuzz-32
FUZZ_32_COMPILE = $(FUZZ_CC) -m32 -msse2 -mfpmath=sse -fforce-enable-int128 -std=c11 -D_GNU_SOURCE -Isrc \
	-Isrc/web/system -isystem third_party -idirafter /usr/include/$(MACHINE) -ffp-contract=off \
	$(FUZZ_CFLAGS) $(FUZZ_32_FLAGS)

$(FUZZ_32)/%.o: %.c | need-fuzz32
	$(call say,CC,'$< (32 bits)')
	@mkdir -p $(@D)
	$(Q)$(FUZZ_32_COMPILE) -MMD -MP -c $< -o $@

$(FUZZ_32)/libcore.a: $(WASM_CORE_SOURCES:%.c=$(FUZZ_32)/%.o)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(FUZZ_32)/fuzzer: $(FUZZ_32)/tests/web/fuzz_decoder.o $(FUZZ_32)/tests/fuzz/shared.o $(FUZZ_32)/libcore.a
	$(call say,LINK,$@)
	$(Q)$(FUZZ_32_COMPILE) -fsanitize=fuzzer $^ -o $@

fuzz-32: $(FUZZ_32)/fuzzer ## fuzz the decoder with a 32-bit size_t, for FUZZ_SECONDS
	@mkdir -p $(FUZZ_32)/corpus
	$(Q)$< -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$(FUZZ_32)/ $(FUZZ_OPTIONS) \
		$(FUZZ_32)/corpus tests/data/fuzz/container $(wildcard tests/data/format-*)

-include $(shell find $(FUZZ_32) -name '*.d' 2>/dev/null)
