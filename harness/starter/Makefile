SOURCES = controller.c
CFLAGS ?= -std=c99 -O2 -g -Wall -Wextra
BRAKEBENCH ?= brakebench

# Without fused multiply-add, results are equal on every processor.
libcontroller.so: $(SOURCES) $(wildcard *.h) Makefile
	$(CC) $(CPPFLAGS) $(CFLAGS) -ffp-contract=off -shared -fPIC $(LDFLAGS) -o $@ $(SOURCES) -lm

test: libcontroller.so
	$(BRAKEBENCH) run --controller ./libcontroller.so $(addprefix --baseline ,$(wildcard baseline.toml))

# Commit baseline.toml and baseline.runs.zip: from then on, `make test` also fails if a metric gets worse.
accept: libcontroller.so
	$(BRAKEBENCH) accept --controller ./libcontroller.so --baseline baseline.toml --prune

clean:
	rm -f libcontroller.so

.PHONY: test accept clean
