# Each package is built, installed outside the checkout and used. See test/README.md.

.PHONY: test-packages test-tarball test-wheel test-conda test-deb
test-packages: test-tarball test-wheel test-conda test-deb

test-tarball: dist-binary
test-wheel: wheel
test-conda: conda
test-deb: deb
test-tarball test-wheel test-conda test-deb: test-%:
	TARBALL=$(abspath $(BINARY_TARBALL)) WHEEL=$(abspath $(WHEEL)) PORTABLE_TOOLS=$(PORTABLE_TOOLS) \
		$(SWITCHING_PYTHON) -m unittest -v test.packages.test_$*
