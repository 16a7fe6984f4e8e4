# What lets file managers and viewers show .svdz files. docs/desktop.md.
MIMEDIR ?= $(DATADIR)/mime
THUMBNAILERDIR ?= $(DATADIR)/thumbnailers

pixbuf_variable = $(shell $(PKG_CONFIG) --variable=gdk_pixbuf_$(1) gdk-pixbuf-2.0 2>/dev/null)
SYSTEM_PIXBUFDIR := $(call pixbuf_variable,moduledir)
SYSTEM_PIXBUF_PREFIX = $(shell $(PKG_CONFIG) --variable=prefix gdk-pixbuf-2.0 2>/dev/null)
# Where gdk-pixbuf would keep its loaders if it had our prefix.
PIXBUFDIR ?= $(PREFIX)$(SYSTEM_PIXBUFDIR:$(SYSTEM_PIXBUF_PREFIX)%=%)
# gdk-pixbuf reads one list of loaders. Only an installation for the whole system touches that.
PIXBUF_CACHE ?= $(if $(filter /usr /usr/local,$(PREFIX)),$(call pixbuf_variable,cache_file),$(PIXBUFDIR).cache)
PIXBUF_CFLAGS = $$($(PKG_CONFIG) --cflags gdk-pixbuf-2.0 | sed 's/\(^\| \)-I/\1-isystem /g')

LOADER_NAME := libpixbufloader-svdz.so
LOADER := $(if $(SYSTEM_PIXBUFDIR),$(BUILD)/$(LOADER_NAME))

$(BUILD)/src/desktop/%.o: FILE_FLAGS = $(PIXBUF_CFLAGS)

# It holds the decoder itself: libsvdimg.so would start OpenBLAS's threads in every GTK program.
$(BUILD)/$(LOADER_NAME): $(BUILD)/src/desktop/pixbuf_loader.o $(BUILD)/libinternal.a
	$(call say,LINK,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,--exclude-libs,ALL $^ \
		$$($(PKG_CONFIG) --libs gdk-pixbuf-2.0) -ldeflate -lm -pthread -o $@

.PHONY: install-desktop uninstall-desktop
all: $(LOADER)
install: install-desktop
uninstall: uninstall-desktop

install-desktop: $(LOADER)
	install -D -m 644 src/desktop/svdimg.xml '$(DESTDIR)$(MIMEDIR)/packages/svdimg.xml'
	install -D -m 644 src/desktop/svdimg.thumbnailer.in '$(DESTDIR)$(THUMBNAILERDIR)/svdimg.thumbnailer'
	$(Q)sed -i 's|@BINDIR@|$(BINDIR)|' '$(DESTDIR)$(THUMBNAILERDIR)/svdimg.thumbnailer'
	$(if $(LOADER),install -D -m 644 $(LOADER) '$(DESTDIR)$(PIXBUFDIR)/$(LOADER_NAME)')
	$(refresh_desktop)

uninstall-desktop:
	rm -f '$(DESTDIR)$(MIMEDIR)/packages/svdimg.xml' '$(DESTDIR)$(THUMBNAILERDIR)/svdimg.thumbnailer' \
		$(if $(LOADER),'$(DESTDIR)$(PIXBUFDIR)/$(LOADER_NAME)')
	$(refresh_desktop)

# A package manager does this itself for what was staged.
refresh_desktop = $(if $(DESTDIR),,$(Q)src/desktop/refresh.sh '$(MIMEDIR)' \
	$(if $(LOADER),'$(call pixbuf_variable,query_loaders)' '$(PIXBUF_CACHE)' '$(SYSTEM_PIXBUFDIR)' '$(PIXBUFDIR)'))

-include $(BUILD)/src/desktop/pixbuf_loader.d
