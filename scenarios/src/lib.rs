//! Scenario format and built-in library of the brakebench test bench.
