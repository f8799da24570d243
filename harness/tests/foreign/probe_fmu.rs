//! Builds small FMUs from `probe_fmu.c`.

use std::env::consts::{ARCH, DLL_SUFFIX, OS};
use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::compile;
use crate::support::Desk;

#[derive(Clone, Copy, Default)]
pub struct Probe<'a> {
    pub version: u8,
    pub tool: &'a str,
    /// Attributes of `CoSimulation`.
    pub interface: &'a str,
    /// Elements before the variables.
    pub definitions: &'a str,
    /// One a line, from line 4: `causality type name reference`, and any attributes. For FMI 3, a
    /// reference's hundreds are its number of elements, less one, and a last `alias=a,b` gives
    /// a scalar aliases.
    pub variables: &'a str,
    pub init: &'a str,
    pub step: &'a str,
}

pub type Files = Vec<(String, Vec<u8>)>;

pub fn zipped(files: &Files) -> ZipWriter<Cursor<Vec<u8>>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip
}

pub fn packed(files: &Files) -> Vec<u8> {
    zipped(files).finish().unwrap().into_inner()
}

impl Probe<'_> {
    fn variable(self, line: &str) -> String {
        let (line, aliases) = line.split_once("alias=").unwrap_or((line, ""));
        let aliases = aliases.split_terminator(',');
        let aliases = String::from_iter(aliases.map(|name| format!("<Alias name='{name}'/>")));
        let words = Vec::from_iter(line.split_whitespace());
        let [causality, kind, name, reference, more @ ..] = &words[..] else {
            panic!("{line}");
        };
        let (more, count) = (more.join(" "), reference.parse::<u32>().unwrap() / 100 + 1);
        let common = format!("name='{name}' valueReference='{reference}' causality='{causality}'");
        match (self.version, count) {
            (2, _) => {
                let kind = kind.replace("Float64", "Real").replace("Int32", "Integer");
                format!("<ScalarVariable {common}><{kind} {more}/></ScalarVariable>\n")
            }
            (_, 1) => format!("<{kind} {common} {more}>{aliases}</{kind}>\n"),
            _ => format!("<{kind} {common} {more}><Dimension start='{count}'/></{kind}>\n"),
        }
    }

    pub fn xml(self) -> String {
        let lines = self
            .variables
            .lines()
            .filter(|line| !line.trim().is_empty());
        let variables = String::from_iter(lines.map(|line| self.variable(line)));
        let token = ["guid", "instantiationToken"][usize::from(self.version) - 2];
        format!(
            "<fmiModelDescription fmiVersion='{}.0' modelName='probe' generationTool='{}' {token}='{{token}}'>\n\
             <CoSimulation modelIdentifier='probe' {}/>{}\n\
             <ModelVariables>\n{variables}</ModelVariables></fmiModelDescription>",
            self.version, self.tool, self.interface, self.definitions
        )
    }

    /// Its description, its library, and a resource.
    pub fn files(self, desk: &Desk) -> Files {
        let [init, step] = [self.init, self.step].map(|code| code.replace('\n', " "));
        let library = compile(
            desk,
            &format!(
                "#define VERSION {}\n#define INIT {init}\n#define STEP {step}\n{}",
                self.version,
                include_str!("probe_fmu.c")
            ),
        );
        let system = OS.replace("macos", "darwin");
        let platform = match self.version {
            2 => format!("{system}64"),
            _ => format!("{ARCH}-{system}"),
        };
        let binary = format!("binaries/{platform}/probe{DLL_SUFFIX}");
        vec![
            ("modelDescription.xml".into(), self.xml().into()),
            (binary, std::fs::read(library).unwrap()),
            ("resources/gain.txt".into(), "42.5".into()),
        ]
    }

    /// Writes `probe.fmu` on a new desk, with `stop.toml` to run it on.
    pub fn desk(self) -> Desk {
        let desk = Desk::new();
        let stop = "duration_s = 0.5\nstop_at_rest = false\ndriver.brake_bar = [[0.1, 0], [0.2, 150]]\n\
                    driver.steering_wheel_deg = 20\n[[check]]\nsignal = 'vx_mps'\nmin = 0";
        desk.write("probe.fmu", packed(&self.files(&desk)));
        desk.write("stop.toml", stop);
        desk
    }
}
