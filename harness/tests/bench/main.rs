//! The bench end to end, through its library and its command line.

mod applicability;
mod bad_input;
mod baselines;
mod broken_controllers;
mod causes;
mod checks;
mod commands;
mod determinism;
mod deviation;
mod effects;
mod events;
mod expressions;
mod gate;
mod help;
mod known_failures;
mod listed_requirements;
mod matrix;
mod metrics;
mod periods;
mod python_types;
mod reference_functions;
mod reference_misuse;
mod reference_passes;
mod reference_tyres;
mod requirements;
mod revisions;
mod roads;
mod selection;
mod sensors;
mod servo;
mod steps;
#[path = "../support/mod.rs"]
mod support;
mod vehicles;
