# svdimg. `make help` lists the targets.

BUILD ?= build
CFLAGS ?= -O3 -g
PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy
NM ?= nm
# Debian's own interpreter is the one that sees the python3-* packages.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
# static: OpenBLAS goes into the program, which then starts in under half the time. shared: it doesn't.
# The default is static wherever the static libraries are installed.
BLAS_LINK ?= $(shell echo 'int main(void) { return 0; }' | $(CC) $(LDFLAGS) -x c - -o /dev/null \
	$(BLAS_LIBS_static) 2>/dev/null && echo static || echo shared)

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
PKGCONFIGDIR ?= $(LIBDIR)/pkgconfig
COMPLETIONSDIR ?= $(DATADIR)/bash-completion/completions

MAKEFLAGS += --no-print-directory
.DEFAULT_GOAL := all

# ---- System packages ----

DEPS = CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' PKG_CONFIG='$(PKG_CONFIG)' PYTHON='$(PYTHON)' .ci/deps.sh

.PHONY: deps
deps: ## install the missing packages; FOR="python desktop web bench blas browser lint clang fuzz32 arm64 musl install" adds extras
	@$(DEPS) install build static test $(FOR)

# As a prerequisite, need-GROUP stops make with the names of that group's missing packages.
need-%: FORCE
	@$(DEPS) check $(sort build $*)

# The rules below depend on what is installed, so goals given beside `deps` get a make of their own.
AFTER_DEPS := $(if $(filter deps,$(MAKECMDGOALS)),$(filter-out deps,$(MAKECMDGOALS)))
ifneq ($(AFTER_DEPS),)
.PHONY: $(AFTER_DEPS) after-deps
$(AFTER_DEPS): after-deps
	@:
after-deps: deps
	@$(MAKE) $(AFTER_DEPS)
else

# ---- Building ----

VERSION := $(shell sed -n 's/.*define SVDIMG_VERSION "\(.*\)"/\1/p' src/svdimg.h)
SONAME := libsvdimg.so.$(firstword $(subst ., ,$(VERSION)))

Q := $(if $(V),,@)
say = $(if $(V),@:,@printf '  %-6s %s\n' $(1) $(2))

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wformat=2 -Wundef -Wconversion $(if $(WERROR),-Werror)
# `omp simd` is only a hint here, but clang warns of each loop that it leaves as it is.
WARNINGS += $(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),-Wno-pass-failed)
PACKAGES := lapacke openblas libjpeg libdeflate libisal lcms2
# libtiff is loaded on first use, so only its header is needed here.
PACKAGE_CFLAGS = $$($(PKG_CONFIG) --cflags $(PACKAGES) libtiff-4 | sed 's/\(^\| \)-I/\1-isystem /g')
BLAS_LIBS_shared = $$($(PKG_CONFIG) --libs-only-L openblas) -llapacke -lopenblas
BLAS_LIBS_static = -Wl,-Bstatic $(BLAS_LIBS_shared) -lgfortran \
	$(if $(filter x86_64%,$(MACHINE)),-lquadmath) -Wl,-Bdynamic
OTHER_LIBS := -ljpeg -ldeflate -lisal -llcms2 -lcsv -ldl -lm -pthread
LIBS = $(BLAS_LIBS_shared) $(OTHER_LIBS)

# The decoder's bits depend on -ffp-contract=off and -fno-fast-math, so they follow the user's flags.
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -Isrc -I$(BUILD)/generated -isystem third_party \
	$(PACKAGE_CFLAGS) -fopenmp-simd
COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -fno-fast-math -ffp-contract=off \
	-fno-math-errno -fno-trapping-math -fPIC -fvisibility=hidden -pthread -MMD -MP

# src/base/simd.h explains the levels.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
SIMD_LEVELS := baseline $(if $(filter x86_64%,$(MACHINE)),avx2 avx512)
SIMD_FLAGS_avx2 := -mavx2 -mfma -mbmi -mbmi2 -mlzcnt
SIMD_FLAGS_avx512 := $(SIMD_FLAGS_avx2) -mavx512f -mavx512bw -mavx512vl -mavx512dq -mavx512cd \
	-mavx512vbmi -mprefer-vector-width=512

objects_of = $(patsubst %.c,$(BUILD)/%.o,$(filter-out %.simd.c,$(1))) \
	$(foreach level,$(SIMD_LEVELS),$(patsubst %.simd.c,$(BUILD)/%.$(level).o,$(filter %.simd.c,$(1))))
CLI_SOURCES := $(wildcard src/cli/*.c src/cli/*/*.c)
LIBRARY_SOURCES := $(filter-out $(CLI_SOURCES) src/web/% src/desktop/% src/python/%, \
	$(wildcard src/*/*.c src/*/*/*.c))
LIBRARY_OBJECTS := $(call objects_of,$(LIBRARY_SOURCES))
CLI_OBJECTS := $(call objects_of,$(CLI_SOURCES))
PROGRAM := $(BUILD)/svdimg

.PHONY: all demo install uninstall dist lint lint-format lint-tidy lint-scripts lint-js format clean help FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAM) $(BUILD)/libsvdimg.a $(BUILD)/libsvdimg.so.$(VERSION) ## the program and the libraries

# Rewritten only when the flags change, which rebuilds everything.
$(BUILD)/flags: FORCE | need-build
	@mkdir -p $(@D)
	@echo '$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(WERROR) $(BLAS_LINK)' > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/%.o: %.c $(BUILD)/flags
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) $(FILE_FLAGS) -c $< -o $@

define simd_rule
$(BUILD)/%.$(1).o: %.simd.c $(BUILD)/flags
	$$(call say,CC,'$$< ($(1))')
	@mkdir -p $$(@D)
	$$(Q)$$(COMPILE) -DSIMD_BUILD_$(1) $(SIMD_FLAGS_$(1)) $$(FILE_FLAGS) -c $$< -o $$@
endef
$(foreach level,$(SIMD_LEVELS),$(eval $(call simd_rule,$(level))))

# No stored file depends on the bits of these, so they may fuse multiplications with additions.
$(BUILD)/src/linalg/%.o $(BUILD)/src/analysis/%.o $(BUILD)/src/pca/%.o \
	$(BUILD)/src/entropy/trellis.%.o $(BUILD)/src/kernels/product_fused.%.o: \
	FILE_FLAGS := -ffp-contract=fast

# With every symbol in sight, for the tests.
$(BUILD)/libinternal.a: $(LIBRARY_OBJECTS)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

# Internal names get a prefix, so that they can't clash with a user's. The objects stay apart, so that
# a program links only those that it needs, and one that only decodes links no BLAS.
$(BUILD)/libsvdimg.a: $(BUILD)/libinternal.a
	$(call say,AR,$@)
	$(Q)$(NM) -j --defined-only --extern-only $< | sed -n '/^svdimg_/!s/^[a-z][a-z0-9_]*$$/& svdimg__&/Ip' | \
		sort -u > $(BUILD)/internal-names
	$(Q)$(OBJCOPY) --redefine-syms=$(BUILD)/internal-names $< $@

$(BUILD)/libsvdimg.so.$(VERSION): $(LIBRARY_OBJECTS)
	$(call say,LINK,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) $^ $(LIBS) -o $@

$(PROGRAM): $(CLI_OBJECTS) $(BUILD)/libsvdimg.a
	$(call say,LINK,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(BLAS_LIBS_$(BLAS_LINK)) $(OTHER_LIBS) -o $@

demo: $(PROGRAM) ## compress, analyse and decode a photo and a stack, into build/demo/
	@samples/demo.sh $(PROGRAM) samples/coffee.png samples/still-life.tif $(BUILD)/demo

# ---- Installing ----

install: all ## install under PREFIX (/usr/local), staged in DESTDIR if given
	install -D -m 755 $(PROGRAM) '$(DESTDIR)$(BINDIR)/svdimg'
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/libsvdimg.a $(BUILD)/libsvdimg.so.$(VERSION)
	ln -sf libsvdimg.so.$(VERSION) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libsvdimg.so'
	install -D -m 644 src/svdimg.h '$(DESTDIR)$(INCLUDEDIR)/svdimg.h'
	install -D -m 644 docs/svdimg.1 '$(DESTDIR)$(MANDIR)/man1/svdimg.1'
	install -D -m 644 src/cli/svdimg.bash '$(DESTDIR)$(COMPLETIONSDIR)/svdimg'
	install -D -m 644 src/svdimg.pc.in '$(DESTDIR)$(PKGCONFIGDIR)/svdimg.pc'
	$(Q)sed -i $(foreach name,PREFIX LIBDIR INCLUDEDIR VERSION PACKAGES,-e 's|@$(name)@|$($(name))|') \
		'$(DESTDIR)$(PKGCONFIGDIR)/svdimg.pc'
	$(refresh_loader)

uninstall: ## remove what install put there
	rm -f '$(DESTDIR)$(BINDIR)/svdimg' '$(DESTDIR)$(INCLUDEDIR)/svdimg.h' \
		$(foreach name,libsvdimg.a libsvdimg.so $(SONAME) libsvdimg.so.$(VERSION), \
			'$(DESTDIR)$(LIBDIR)/$(name)') \
		'$(DESTDIR)$(MANDIR)/man1/svdimg.1' '$(DESTDIR)$(COMPLETIONSDIR)/svdimg' \
		'$(DESTDIR)$(PKGCONFIGDIR)/svdimg.pc'
	$(refresh_loader)

# The loader finds a library in /usr/local/lib only through its cache, which root alone can write.
LDCONFIG ?= $(if $(filter 0,$(shell id -u)),$(wildcard /sbin/ldconfig))
refresh_loader = $(if $(DESTDIR),,$(LDCONFIG))

ARCHIVE := $(BUILD)/svdimg-$(VERSION).tar.gz
dist: ## write the last commit to build/svdimg-VERSION.tar.gz
	@mkdir -p $(BUILD)
	git archive --prefix=svdimg-$(VERSION)/ -o $(ARCHIVE) HEAD
	@git diff --quiet HEAD || echo 'The archive leaves out the changes that are not committed.'

# ---- Upkeep ----

C_FILES = $(shell find src tests docs -name '*.[ch]' | sort)

lint: lint-format lint-scripts lint-js lint-tidy ## the formatter's check and every linter

lint-format: need-lint
	$(Q)clang-format --dry-run --Werror $(C_FILES)

lint-scripts: need-lint
	$(Q)flake8 --max-line-length 100 tests docs samples
	$(Q)shellcheck .ci/run $(wildcard .ci/*.sh samples/*.sh src/*/*.sh src/*/*/*.sh tests/*/*.sh src/cli/*.bash)

# Each tsconfig.json names a set of scripts whose JSDoc types are checked together.
JS_FILES = $(shell find src tests -name '*.js' -o -name '*.mjs' | sort)
lint-js: need-lint
	$(Q)$(if $(JS_FILES),$(WITH_MODULES) eslint --format unix $(JS_FILES))
	$(Q)for project in $$(find src -name tsconfig.json); do tsc --noEmit -p $$project || exit; done

# One file to a call: given several, clang-tidy 14 reports va_list errors that aren't there. Without
# carets it doesn't count aloud the warnings that it hid in system headers. The analyser's default depth
# takes twice the time.
lint-tidy: need-lint need-test need-desktop need-python
	$(Q)printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P "$$(nproc)" -I {} \
		clang-tidy --quiet {} -- $(SOURCE_FLAGS) $(PIXBUF_CFLAGS) $(PYTHON_CFLAGS) -Itests \
		-fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=40000

format: need-lint ## lay out the C sources with clang-format
	$(Q)clang-format -i $(C_FILES)

clean: ## remove everything built
	rm -rf $(BUILD)

help: ## this list
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 16

include $(wildcard src/*/*.mk src/*/*/*.mk tests/*.mk tests/*/*.mk)
-include $(LIBRARY_OBJECTS:.o=.d) $(CLI_OBJECTS:.o=.d)

endif # AFTER_DEPS
