//! The reference controller as a C library behind `brakebench.h`. It does not depend on the bench, so
//! a mutant of it builds in seconds.

brakebench_interface::export_controller!(brakebench_reference::Reference);
