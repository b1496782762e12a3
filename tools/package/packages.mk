# The packages of docs/installing.md. All go into $(BUILD), and none is published.

.PHONY: dist dist-source dist-binary portable-tree wheel conda deb

# Compilers from conda-forge that build for glibc 2.17. Their `specs` would leave a run path into
# the download.
PORTABLE_TOOLS = $(abspath $(DOWNLOADS))/portable/bin/x86_64-conda-linux-gnu-
PORTABLE_TREE := $(BUILD)-portable
BINARY_TARBALL := $(BUILD)/ringmpi-$(VERSION)-linux-x86_64.tgz
WHEEL := $(BUILD)/ringmpi-$(VERSION)-py3-none-manylinux2014_x86_64.whl
CAN_BUILD_PORTABLY = $(and $(shell command -v micromamba),$(filter x86_64,$(shell uname -m)))

$(PORTABLE_TOOLS)gcc:
	$(call conda,gcc_linux-64=12 gfortran_linux-64=12 sysroot_linux-64=2.17 liburing)
	$(RM) $(@D)/../lib/gcc/*/*/specs

portable-tree: $(PORTABLE_TOOLS)gcc
	$(MAKE) all BUILD=$(PORTABLE_TREE) CC=$(PORTABLE_TOOLS)gcc FC=$(PORTABLE_TOOLS)gfortran \
		USERS_FC=gfortran CPPFLAGS="-idirafter $(<D)/../include"
	mkdir -p $(BUILD)

dist: dist-source
	$(if $(CAN_BUILD_PORTABLY),$(MAKE) dist-binary,\
		echo "Left out: the binary tarball. It needs micromamba, on x86-64.")

dist-source:
	@mkdir -p $(BUILD)
	git archive --prefix=ringmpi-$(VERSION)/ -o $(BUILD)/ringmpi-$(VERSION).tar.gz HEAD

dist-binary: portable-tree
	tools/package/build-tarball $(PORTABLE_TREE) $(BINARY_TARBALL)

wheel: portable-tree
	$(PYTHON) tools/package/build-wheel $(PORTABLE_TREE) $(WHEEL) $(PORTABLE_TOOLS)gcc

$(DOWNLOADS)/rattler/bin/rattler-build:
	$(call conda,rattler-build patchelf)

conda: $(DOWNLOADS)/rattler/bin/rattler-build
	PATH="$(abspath $(<D)):$$PATH" RINGMPI_VERSION=$(VERSION) rattler-build build \
		--recipe tools/package/conda --channel conda-forge --output-dir $(BUILD)/channel

deb: all
	tools/package/build-deb $(BUILD) $(VERSION)
