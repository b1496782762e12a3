# Tests beside other software, which comes from conda-forge and Debian on first use and is never
# installed system-wide. Point any of these variables at a copy that you have already.

DOWNLOADS ?= $(BUILD)/downloads
MPICH_PREFIX ?= $(DOWNLOADS)/mpich
OPENMPI_PREFIX ?= $(DOWNLOADS)/openmpi

# $(call conda,PACKAGES) makes the prefix of a target in its bin folder. Downloads take turns,
# because they share micromamba's cache.
conda = mkdir -p $(DOWNLOADS) && flock $(DOWNLOADS) \
        micromamba create -qy -p $(abspath $(@D)/..) -c conda-forge $(1)

$(MPICH_PREFIX)/bin/mpiexec:
	$(call conda,mpich=5)

$(OPENMPI_PREFIX)/bin/mpiexec:
	$(call conda,openmpi=5)

SWITCHING_PYTHON = $(foreach name,BUILD DOWNLOADS MPICH_PREFIX OPENMPI_PREFIX,\
                     $(name)=$(abspath $($(name)))) $(PYTHON)
# It downloads the programs that it is asked to run.
APPLICATIONS = $(SWITCHING_PYTHON) -m test.switching.applications

.PHONY: test-switching test-applications test-applications-quick test-applications-native \
        time-applications compare-applications
test-switching: all $(MPICH_PREFIX)/bin/mpiexec $(OPENMPI_PREFIX)/bin/mpiexec
	$(SWITCHING_PYTHON) -m unittest discover -v -s test/switching -t . $(addprefix -k ,$(ONLY))

test-applications: all
	$(APPLICATIONS) $(ONLY)

test-applications-quick: all
	$(APPLICATIONS) --quick $(ONLY)

test-applications-native:
	$(APPLICATIONS) --native $(ONLY)

time-applications: all
	$(APPLICATIONS) --times $(ONLY)

compare-applications: all
	@$(APPLICATIONS).compare $(addprefix --rounds ,$(ROUNDS)) $(addprefix --ranks ,$(RANKS)) $(ONLY)
