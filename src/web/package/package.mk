# The npm package. The WebAssembly is inside a script, so no bundler or server has to know of it.
# It is deflated first, as base 64 deflates badly.
NPM_SOURCE := src/web/package
NPM_FOLDER := $(WASM)/package
NPM_PACKAGE := $(WEB)/svdimg-$(VERSION).tgz

$(WASM)/decoder.wasm: $(call wasm_objects_of,$(NPM_SOURCE)/decoder.c) $(WASM)/libcore.a
	$(call say,LINK,$@)
	$(Q)$(WASM_LINK) $^ -o $@

$(NPM_PACKAGE): $(WASM)/decoder.wasm $(wildcard $(NPM_SOURCE)/*) docs/web.md LICENSE
	$(call say,PACK,$@)
	$(Q)rm -rf $(NPM_FOLDER) && mkdir -p $(NPM_FOLDER) $(@D)
	$(Q)cp $(NPM_SOURCE)/*.js LICENSE $(NPM_FOLDER)
	$(Q)printf 'export default "%s";\n' "$$(gzip -9n < $< | base64 -w0)" > $(NPM_FOLDER)/wasm.js
	$(Q)sed 's/@VERSION@/$(VERSION)/' $(NPM_SOURCE)/package.json.in > $(NPM_FOLDER)/package.json
	$(Q){ echo '# svdimg'; sed '1,/^## The npm package/d' docs/web.md; } > $(NPM_FOLDER)/README.md
	$(Q)tsc -p $(NPM_SOURCE) --declaration --emitDeclarationOnly --outDir $(NPM_FOLDER)
	$(Q)tar -czf $@ -C $(WASM) --sort=name --owner=0 --group=0 --numeric-owner package

web: $(NPM_PACKAGE)
