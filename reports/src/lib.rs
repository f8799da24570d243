//! Traces, verdicts and their SVG, HTML, JUnit, CSV and JSON forms for brakebench.
