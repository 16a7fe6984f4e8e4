.PHONY: fitting
fitting: ## the library that tests/fit/fit.py drives, whose fitted constants are variables
	$(Q)$(MAKE) BUILD=$(BUILD)/fitting CPPFLAGS='$(CPPFLAGS) -DFITTING' \
		$(BUILD)/fitting/libsvdimg.so.$(VERSION)
