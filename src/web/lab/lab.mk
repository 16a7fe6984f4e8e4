# The lab that stands alone: one page, which holds the library, the samples and a worker's script.
LAB_PAGE := $(WEB)/index.html

# Whatever libcore.a lacks for analysing, compressing and writing PNG.
ENGINE_SOURCES := $(filter-out $(WASM_CORE_SOURCES) src/linalg/blas.c, \
	$(wildcard $(patsubst %,src/%/*.c,web/lab web/blas linalg exact whole patch stack codec analysis)) \
	$(patsubst %,src/report/%.c,axis lab_data markup plot spectrum) \
	$(patsubst %,src/formats/%.c,common/strips metadata/exif metadata/items metadata/xmp metadata/xml \
		png/png_chunks png/png_filters.simd png/png_metadata png/png_write))
ENGINE_OBJECTS := $(call wasm_objects_of,$(ENGINE_SOURCES))
$(ENGINE_OBJECTS): WASM_FILE_FLAGS := -Isrc/web/blas

# The library file tells the linker of the one function that comes from JavaScript.
$(WASM)/engine.wasm: $(ENGINE_OBJECTS) $(WASM)/libcore.a
	$(call say,LINK,$@)
	$(Q)echo 'mergeInto(LibraryManager.library, { report_progress: function() {} });' > $@.js
	$(Q)$(WASM_LINK) -sINITIAL_MEMORY=16MB --js-library $@.js $^ -o $@

$(WASM)/worker.js: src/report/lab/data.js $(patsubst %,src/web/lab/%.js,limits damage engine png worker)
$(WASM)/page.js: $(LAB_SCRIPTS) $(patsubst %,src/web/lab/%.js,limits matrix sources jobs saving main)
$(WASM)/worker.js $(WASM)/page.js:
	@mkdir -p $(@D)
	$(Q)$(JOIN_MODULES) $^ > $@

$(LAB_PAGE): $(WASM)/engine.wasm $(WASM)/worker.js $(WASM)/page.js src/web/lab/assemble.sh \
		$(wildcard src/*/lab/*.html src/*/lab/*.css samples/*.png samples/*.jpg)
	$(call say,PAGE,$@)
	@mkdir -p $(@D)
	$(Q)src/web/lab/assemble.sh $(wordlist 1,3,$^) > $@

web: $(LAB_PAGE)
