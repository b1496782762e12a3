# `make test-release` builds a release from git's history, and holds today's build to it.

RELEASE ?= 85d8dda
RELEASE_TREE ?= $(BUILD)-$(RELEASE)

$(RELEASE_TREE)/built:
	mkdir -p $(@D)
	git archive $(RELEASE) | tar -x -C $(@D)
	env -u MAKEFLAGS make -s -C $(@D) -j"$$(nproc)" BUILD=build CFLAGS=-O0
	touch $@

.PHONY: test-release
test-release: all $(RELEASE_TREE)/built
	BUILD=$(BUILD) RELEASE_TREE=$(RELEASE_TREE) $(PYTHON) -m unittest discover -v -s test/release \
		-t . $(addprefix -k ,$(ONLY))
