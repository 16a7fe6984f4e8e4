.PHONY: test-musl

# Debian has no libraries built for musl, so nothing is linked. Their headers are searched last.
test-musl: need-musl $(EMBEDDED) ## check that the library compiles against musl's headers
	$(Q)printf '%s\n' $(LIBRARY_SOURCES) | xargs -P "$$(nproc)" -n 16 \
		musl-gcc -fsyntax-only -Werror $(subst -isystem,-idirafter,$(SOURCE_FLAGS)) \
		-idirafter /usr/include -idirafter /usr/include/$(MACHINE)
