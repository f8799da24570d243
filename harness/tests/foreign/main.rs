//! The user's own controller: C libraries, their isolation, and the starter project.
#![cfg(unix)]

mod by_wire;
mod code_tools;
mod ecu_bugs;
mod examples;
mod fmu;
mod fmu_names;
mod fmu_refusals;
mod fmu_timing;
mod ignition;
mod interface;
mod isolation;
mod link;
mod plant_fmu;
mod planted_bugs;
mod probe_fmu;
mod project;
mod shared_process;
#[path = "../support/mod.rs"]
mod support;
mod tables;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use brakebench_interface::abi::HEADER;
use brakebench_sim::exec::{Isolated, Workers};

use support::Desk;

/// A small controller in C, in parts. Each is a piece of source, and may be empty.
#[derive(Clone, Copy, Default)]
struct Source<'a> {
    /// Stands above the functions, below the globals `ticks` and `told`.
    globals: &'a str,
    /// Changes the description `d`, which has ABS, 5 ms, and the signals `a` and `b`.
    describe: &'a str,
    init: &'a str,
    step: &'a str,
}

impl Source<'_> {
    fn text(self) -> String {
        let Self {
            globals,
            describe,
            init,
            step,
        } = self;
        format!(
            r#"#include "brakebench.h"
            #include <math.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <unistd.h>
            static int ticks;
            static const brakebench_setup *told;
            {globals}
            const brakebench_description *brakebench_describe(void) {{
                static const char *names[] = {{"a", "b"}};
                static brakebench_description d = {{.header = BRAKEBENCH_HEADER, .name = "probe",
                    .period_us = 5000, .functions = BRAKEBENCH_ABS, .signals = names, .signal_count = 2}};
                {describe};
                return &d;
            }}
            const char *brakebench_init(const brakebench_setup *setup) {{ told = setup; {init}; return NULL; }}
            void brakebench_step(const brakebench_inputs *in, brakebench_outputs *out, double *signals) {{
                {step};
                ticks++;
            }}"#
        )
    }

    /// Builds `probe.so` on `desk`.
    fn build(self, desk: &Desk) -> PathBuf {
        compile(desk, &self.text())
    }

    fn load(self, desk: &Desk) -> Isolated {
        isolated(&self.build(desk))
    }
}

fn stepping(step: &str) -> Source<'_> {
    Source {
        step,
        ..Source::default()
    }
}

fn compile(desk: &Desk, text: &str) -> PathBuf {
    desk.write("brakebench.h", HEADER).write("probe.c", text);
    shell(desk, 0, "cc -w -shared -fPIC -o probe.so probe.c -lm");
    desk.path("probe.so")
}

fn isolated(library: &Path) -> Isolated {
    let command = [
        env!("CARGO_BIN_EXE_brakebench"),
        "worker",
        library.to_str().unwrap(),
    ];
    let patience = Duration::from_secs(2);
    Isolated::load(Workers {
        patience,
        library: Some(library.into()),
        ..Workers::new(command)
    })
    .unwrap()
}

/// Runs `script` on `desk` with the bench on the path, and returns all that it printed.
#[track_caller]
fn shell(desk: &Desk, code: i32, script: &str) -> String {
    let bench = Path::new(env!("CARGO_BIN_EXE_brakebench"))
        .parent()
        .unwrap();
    let path = format!("{}:{}", bench.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell
        .args(["-ec", script])
        .env("PATH", path)
        .current_dir(desk.path(""));
    let output = shell.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{script}\n{printed}");
    printed
}
