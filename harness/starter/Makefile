SOURCES = controller.c
CFLAGS ?= -std=c99 -O2 -g -Wall -Wextra
BRAKEBENCH ?= brakebench
BASELINE = $(addprefix --baseline ,$(wildcard baseline.toml))
# What `make debug` runs, and when it stops: a time in seconds, or `violation`.
SCENARIO ?= scenarios/dry.toml
STOP_AT ?= 1

# With CC=clang, add -fcoverage-mcdc for MC/DC, which needs version 18.
COVERAGE ?= $(if $(findstring clang,$(shell $(CC) --version)),-fprofile-instr-generate -fcoverage-mapping,--coverage)
libcontroller-coverage.so: VARIANT = -O0 $(COVERAGE)
libcontroller-debug.so: VARIANT = -O0
# Without -Bsymbolic, a sanitizer build would take a global such as `error` or `y1` from the C library.
libcontroller-sanitize.so: VARIANT = -O1 -fsanitize=address,undefined -Wl,-Bsymbolic
LIBRARIES = libcontroller.so libcontroller-coverage.so libcontroller-debug.so libcontroller-sanitize.so

# Without fused multiply-add, results are equal on every processor.
$(LIBRARIES): $(SOURCES) $(wildcard *.h) Makefile
	$(CC) $(CPPFLAGS) $(CFLAGS) $(VARIANT) -ffp-contract=off -shared -fPIC $(LDFLAGS) -o $@ $(SOURCES) -lm

test: libcontroller.so
	$(BRAKEBENCH) run --controller ./libcontroller.so $(BASELINE)

# Commit baseline.toml and baseline.runs.zip: from then on, `make test` also fails if a metric gets worse.
# `make accept ACCEPT_FLAGS=--known-failures` records the checks that still fail too.
accept: libcontroller.so
	$(BRAKEBENCH) accept --controller ./libcontroller.so --baseline baseline.toml --prune $(ACCEPT_FLAGS)

debug: libcontroller-debug.so
	$(BRAKEBENCH) run $(SCENARIO) --controller ./$< --no-matrix --debug --stop-at $(STOP_AT)

sanitize: libcontroller-sanitize.so
	$(BRAKEBENCH) run --controller ./$<

coverage: libcontroller-coverage.so
	$(BRAKEBENCH) coverage --controller ./$<

mutate:
	$(BRAKEBENCH) mutate $(addprefix --source ,$(SOURCES)) --build 'make libcontroller.so' --controller ./libcontroller.so $(BASELINE)

# To adopt the result, copy calibration.toml or calibration.dcm from brakebench-out over your own.
calibrate: libcontroller.so
	$(BRAKEBENCH) calibrate --controller ./libcontroller.so

clean:
	rm -f $(LIBRARIES) *.gcno

.PHONY: test accept debug sanitize coverage mutate calibrate clean
