//! The reference controller as a C library behind `brakebench.h`.

brakebench::export_controller!(brakebench::ecu::Reference);
