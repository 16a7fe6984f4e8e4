# Debian installs OpenBLAS's three builds side by side, and the loader's path picks one.
BLAS_RUNS := $(addprefix blas-,pthread openmp serial)
.PHONY: test-blas $(BLAS_RUNS)

test-blas: $(BLAS_RUNS) ## the solver on OpenBLAS's pthread, OpenMP and serial builds

$(BLAS_RUNS): blas-%: $(BUILD)/tests/unit/test_blas $(BUILD)/tests/unit/test_solver | need-blas
	$(Q)export LD_LIBRARY_PATH=/usr/lib/$$($(CC) -print-multiarch)/openblas-$* && \
		test -d $$LD_LIBRARY_PATH $(foreach program,$^,&& $(program))
