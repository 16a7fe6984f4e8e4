.PHONY: test-desktop

test-desktop: need-desktop all ## the MIME type, thumbnailer and loader, installed in a scratch folder
	$(Q)rm -rf $(BUILD)/desktop
	$(Q)$(MAKE) -s install-desktop DESTDIR= PREFIX=$(abspath $(BUILD)/desktop) BINDIR=$(abspath $(BUILD))
	$(Q)SVDIMG=$(abspath $(PROGRAM)) INSTALLED=$(abspath $(BUILD)/desktop) PYTHONPATH=$(abspath tests/cli) \
		$(PYTHON) -B -m unittest discover -s tests/desktop
	$(Q)$(MAKE) -s uninstall-desktop DESTDIR= PREFIX=$(abspath $(BUILD)/desktop)
	$(Q)! find $(BUILD)/desktop -type f | grep .
