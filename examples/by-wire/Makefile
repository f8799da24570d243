HEADER_DIR ?= ../../harness/starter
CFLAGS ?= -std=c99 -O2 -g -Wall -Wextra

libcontroller.so: controller.c $(HEADER_DIR)/brakebench.h
	$(CC) $(CFLAGS) -I$(HEADER_DIR) -ffp-contract=off -shared -fPIC -o $@ controller.c -lm
