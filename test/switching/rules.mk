# Tests beside other software, which comes from conda-forge and Debian on first use and is never
# installed system-wide. Point any of these variables at a copy that you have already.

DOWNLOADS ?= $(BUILD)/downloads
MPICH_PREFIX ?= $(DOWNLOADS)/mpich
OPENMPI_PREFIX ?= $(DOWNLOADS)/openmpi
INTEL_PREFIX ?= $(DOWNLOADS)/intel
PYTHON_PREFIX ?= $(DOWNLOADS)/python
SCALAPACK_ROOT ?= $(DOWNLOADS)/scalapack

# $(call conda,PACKAGES) makes the prefix of a target in its bin folder. Downloads take turns,
# because they share micromamba's cache.
conda = mkdir -p $(DOWNLOADS) && flock $(DOWNLOADS) \
        micromamba create -qy -p $(abspath $(@D)/..) -c conda-forge $(1)

$(MPICH_PREFIX)/bin/mpiexec:
	$(call conda,mpich=5)

$(OPENMPI_PREFIX)/bin/mpiexec:
	$(call conda,openmpi=5)

$(INTEL_PREFIX)/bin/IMB-MPI1:
	$(call conda,impi_rt)

$(PYTHON_PREFIX)/bin/python:
	$(call conda,mpich mpi4py 'h5py=*=mpi_mpich*' 'petsc=*=real*' petsc4py)

# With package lists of its own, apt needs no root.
APT := apt-get -qq -o Dir::State::Lists="$$PWD" -o Dir::Cache="$$PWD" \
       -o APT::Sandbox::User="$$(id -un)"
SCALAPACK_PACKAGES := scalapack-mpi-test scalapack-test-common 'libscalapack-mpich2*' \
                      libopenblas0-serial

$(SCALAPACK_ROOT)/usr:
	$(RM) -r $(@D)/work && mkdir -p $(@D)/work/partial
	cd $(@D)/work && $(APT) update && $(APT) download $(SCALAPACK_PACKAGES)
	for package in $(@D)/work/*.deb; do dpkg -x $$package $(@D)/work || exit; done
	mv $(@D)/work/usr $@ && $(RM) -r $(@D)/work

SWITCHING_PYTHON = $(foreach name,BUILD MPICH_PREFIX OPENMPI_PREFIX INTEL_PREFIX PYTHON_PREFIX \
                     SCALAPACK_ROOT,$(name)=$(abspath $($(name)))) $(PYTHON)
QUICK_APPLICATIONS := $(PYTHON_PREFIX)/bin/python $(SCALAPACK_ROOT)/usr
APPLICATIONS := $(QUICK_APPLICATIONS) $(INTEL_PREFIX)/bin/IMB-MPI1

.PHONY: test-switching test-applications test-applications-quick time-applications
test-switching: all $(MPICH_PREFIX)/bin/mpiexec $(OPENMPI_PREFIX)/bin/mpiexec
	$(SWITCHING_PYTHON) -m unittest discover -v -s test/switching -t . $(addprefix -k ,$(ONLY))

test-applications: all $(APPLICATIONS)
	$(SWITCHING_PYTHON) -m test.switching.applications $(ONLY)

test-applications-quick: all $(QUICK_APPLICATIONS)
	$(SWITCHING_PYTHON) -m test.switching.applications --quick $(ONLY)

time-applications: all $(APPLICATIONS) $(MPICH_PREFIX)/bin/mpiexec
	$(SWITCHING_PYTHON) -m test.switching.applications --beside-mpich $(ONLY)
