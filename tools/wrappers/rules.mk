WRAPPER_LINKS := $(addprefix $(BUILD)/bin/,mpicxx mpic++ mpif77 mpif90 mpifort)

$(BUILD)/bin/mpicc: tools/wrappers/mpicc Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< > $@
	chmod +x $@

$(WRAPPER_LINKS): | $(BUILD)/bin/mpicc
	ln -sf mpicc $@

all: $(BUILD)/bin/mpicc $(WRAPPER_LINKS)
