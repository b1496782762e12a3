$(BUILD)/bin/mpicc: tools/wrappers/mpicc
	install -D $< $@

all: $(BUILD)/bin/mpicc
