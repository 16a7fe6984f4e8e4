# The library as WebAssembly, on one thread. Nothing else that is built needs Emscripten.
WEB := $(BUILD)/web
WASM := $(BUILD)/wasm
WASM_CFLAGS ?= -O3

# Debian keeps its JavaScript modules where only its own build of Node looks.
WITH_MODULES = NODE_PATH="$${NODE_PATH:+$$NODE_PATH:}/usr/share/nodejs"
EMCC ?= emcc
EMAR ?= emar

# Relaxed SIMD would change the decoder's bits.
WASM_COMPILE = $(WITH_MODULES) $(EMCC) -std=c11 -D_GNU_SOURCE -Isrc -Isrc/web/system \
	-I$(BUILD)/generated -isystem third_party -fopenmp-simd $(WARNINGS) -Wno-pass-failed \
	$(WASM_CFLAGS) -msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext -fno-fast-math \
	-ffp-contract=off -fno-math-errno -MMD -MP

# A module with no JavaScript of Emscripten's. Functions marked EMSCRIPTEN_KEEPALIVE are exported.
WASM_LINK = $(WITH_MODULES) $(EMCC) $(WASM_CFLAGS) --no-entry -sSTANDALONE_WASM -sFILESYSTEM=0 \
	-sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=4MB -sTOTAL_STACK=1MB $(WASM_LINK_FLAGS)

$(WASM)/%.o: %.c src/web/web.mk | need-web
	$(call say,EMCC,$<)
	@mkdir -p $(@D)
	$(Q)$(WASM_COMPILE) $(WASM_FILE_FLAGS) -c $< -o $@

wasm_objects_of = $(patsubst %.c,$(WASM)/%.o,$(1))

# All that decoding can reach. The linker leaves out the rest, and whatever calls BLAS isn't built.
WASM_CORE_SOURCES := $(wildcard src/web/system/*.c) $(filter-out src/base/limits.c src/base/workers.c, \
	$(shell grep -L 'cblas\.h\|lapacke\.h' $(wildcard $(patsubst %,src/%/*.c, \
		base kernels image entropy exact container linalg whole patch stack codec))))

$(WASM)/libcore.a: $(call wasm_objects_of,$(WASM_CORE_SOURCES))
	$(Q)rm -f $@ && $(EMAR) rcs $@ $^

.PHONY: web
web: $(WASM)/libcore.a ## the lab and the npm package, into build/web/ (needs Emscripten)

-include $(shell find $(WASM) -name '*.d' 2>/dev/null)
