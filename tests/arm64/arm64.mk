DECODER_OBJECTS := $(call objects_of,tests/arm64/decode.c \
	$(filter $(foreach folder,base kernels image entropy container,src/$(folder)/%),$(LIBRARY_SOURCES)))
ARM64_DECODER := $(BUILD)/arm64/tests/arm64/decode

.PHONY: test-arm64

# PACKAGE_CFLAGS would bring in this machine's own headers.
test-arm64: need-arm64 need-test $(PROGRAM) ## check under qemu that an ARM64 decoder gives the same pixels
	$(Q)$(MAKE) BUILD=$(BUILD)/arm64 CC=aarch64-linux-gnu-gcc BLAS_LINK=shared PACKAGE_CFLAGS= \
		$(ARM64_DECODER)
	$(Q)SVDIMG=$(abspath $(PROGRAM)) ARM64_DECODER=$(abspath $(ARM64_DECODER)) \
		PYTHONPATH=$(abspath tests/cli) $(PYTHON) -B -m unittest discover -s tests/arm64

# Static, so that qemu needs no ARM64 loader. It links only while the decoder does without BLAS.
$(BUILD)/tests/arm64/decode: $(DECODER_OBJECTS)
	$(call say,LINK,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -static $^ -ldeflate -lm -pthread -o $@

-include $(BUILD)/tests/arm64/decode.d
