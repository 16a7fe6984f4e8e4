ARM64_BUILD := $(abspath $(BUILD)/arm64)
ARM64_LIBRARIES := usr/lib/aarch64-linux-gnu

# The command-line tests of what the processor could change. The others are about files and options.
ARM64_TESTS ?= test_crossing test_format test_commands test_analyze test_export test_pca

.PHONY: test-arm64

test-arm64: need-arm64 need-test $(PROGRAM) $(ARM64_BUILD)/isal ## the ARM64 program, under qemu
	$(Q)PKG_CONFIG_LIBDIR=/$(ARM64_LIBRARIES)/pkgconfig:$(ARM64_BUILD)/isal/$(ARM64_LIBRARIES)/pkgconfig \
		PKG_CONFIG_SYSTEM_INCLUDE_PATH=/usr/include:/usr/include/aarch64-linux-gnu \
		$(MAKE) BUILD=$(ARM64_BUILD) CC=aarch64-linux-gnu-gcc OBJCOPY=aarch64-linux-gnu-objcopy \
		BLAS_LINK=shared LDFLAGS=-L$(ARM64_BUILD)/isal/$(ARM64_LIBRARIES) $(ARM64_BUILD)/svdimg
	$(Q)printf '%s\n' $(ARM64_TESTS) | ARM64_BUILD=$(ARM64_BUILD) NATIVE_SVDIMG=$(abspath $(PROGRAM)) \
		SVDIMG=$(abspath tests/arm64/svdimg.sh) PYTHONPATH=$(abspath tests/cli):$(abspath tests/arm64) \
		xargs -P "$$(nproc)" -n 1 $(PYTHON) -B -m unittest

# Debian can't install ISA-L for two processors at once, so the ARM64 one is only unpacked.
$(ARM64_BUILD)/isal: | need-arm64
	$(Q)mkdir -p $@.new && cd $@.new && apt-get -qq download libisal-dev:arm64 libisal2:arm64 && \
		for package in *.deb; do dpkg-deb -x "$$package" . || exit; done
	$(Q)mv $@.new $@
