# The lab's page, style and script become initialisers of byte arrays.

# Each follows those that it imports.
LAB_SCRIPTS := $(patsubst %,src/report/lab/%.js,page data numbers pictures panels charts lab)

# Makes one script of several modules, since a page on a disk can't import.
JOIN_MODULES = sed -e '/^import /d' -e 's/^export //'

$(BUILD)/generated/report/lab/script.js: $(LAB_SCRIPTS) src/report/lab/main.js
	@mkdir -p $(@D)
	$(Q)$(JOIN_MODULES) $^ > $@

EMBEDDED := $(patsubst %,$(BUILD)/generated/report/lab/%.inc,page.html style.css script.js)
embed = mkdir -p $(@D) && od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' > $@
$(BUILD)/generated/%.inc: src/%
	$(Q)$(embed)
$(BUILD)/generated/%.inc: $(BUILD)/generated/%
	$(Q)$(embed)
$(BUILD)/src/report/lab.o: $(EMBEDDED)
lint-tidy: $(EMBEDDED)
