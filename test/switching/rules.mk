# Tests beside other software, which comes from conda-forge and Debian on first use and is never
# installed system-wide. Point any of these variables at a copy that you have already.

MPICH_PREFIX ?= $(DOWNLOADS)/mpich
OPENMPI_PREFIX ?= $(DOWNLOADS)/openmpi

$(MPICH_PREFIX)/bin/mpiexec:
	$(call conda,mpich=5)

$(OPENMPI_PREFIX)/bin/mpiexec:
	$(call conda,openmpi=5)

SWITCHING_PYTHON = $(foreach name,BUILD DOWNLOADS MPICH_PREFIX OPENMPI_PREFIX,\
                     $(name)=$(abspath $($(name)))) $(PYTHON)
# It downloads the programs that it is asked to run.
APPLICATIONS = $(SWITCHING_PYTHON) -m test.switching.applications

.PHONY: test-switching test-applications test-applications-quick test-applications-native \
        test-applications-checked time-applications compare-applications
test-switching: all $(MPICH_PREFIX)/bin/mpiexec $(OPENMPI_PREFIX)/bin/mpiexec
	$(SWITCHING_PYTHON) -m unittest discover -v -s test/switching -t . $(addprefix -k ,$(ONLY))

test-applications: all
	$(APPLICATIONS) $(ONLY)

test-applications-quick: all
	$(APPLICATIONS) --quick $(ONLY)

test-applications-checked: all
	$(APPLICATIONS) --checked $(ONLY)

test-applications-native:
	$(APPLICATIONS) --native $(ONLY)

time-applications: all
	$(APPLICATIONS) --times $(ONLY)

compare-applications: all
	@$(APPLICATIONS).compare $(addprefix --rounds ,$(ROUNDS)) $(addprefix --ranks ,$(RANKS)) $(ONLY)
