HEADER_DIR ?= ../../harness/starter
CFLAGS ?= -std=c99 -O2 -g -Wall -Wextra

libcontroller.so: adapter.c slip_model.c slip_model.h $(HEADER_DIR)/brakebench.h
	$(CC) $(CFLAGS) -I$(HEADER_DIR) -ffp-contract=off -shared -fPIC -o $@ adapter.c slip_model.c -lm
