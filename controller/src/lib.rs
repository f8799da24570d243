//! Fixed-point ABS and ESC reference controller for the brakebench test bench.
