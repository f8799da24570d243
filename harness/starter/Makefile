SOURCES = controller.c
CFLAGS ?= -std=c99 -O2 -g -Wall -Wextra
BRAKEBENCH ?= brakebench

# Without fused multiply-add, results are equal on every processor.
libcontroller.so: $(SOURCES) $(wildcard *.h) Makefile
	$(CC) $(CPPFLAGS) $(CFLAGS) -ffp-contract=off -shared -fPIC $(LDFLAGS) -o $@ $(SOURCES) -lm

test: libcontroller.so
	$(BRAKEBENCH) run --controller ./libcontroller.so

clean:
	rm -f libcontroller.so

.PHONY: test clean
