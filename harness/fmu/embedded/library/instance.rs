//! One instance of the FMU, whichever version of FMI calls it.

use std::ffi::CStr;
use std::path::Path;

use crate::process::Process;
use crate::wire::{Answer, Call, Message, Role, Type};

/// `fmi2Status` and `fmi3Status`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub enum Status {
    Ok,
    Warning,
    Discard,
    Error,
}

impl Status {
    pub fn category(self) -> &'static CStr {
        match self {
            Self::Error => c"logStatusError",
            _ => c"logStatusWarning",
        }
    }
}

/// Hands the importer a message.
pub type Log = Box<dyn Fn(Status, &str)>;

struct Variable {
    kind: Type,
    role: Role,
    name: String,
}

impl Variable {
    fn of(line: &str) -> Option<Self> {
        let digit = |place: usize| line.as_bytes().get(place)?.checked_sub(b'0');
        Some(Self {
            kind: Type::of(digit(0)?)?,
            role: Role::of(digit(1)?)?,
            name: line.get(2..)?.into(),
        })
    }
}

pub struct Instance {
    process: Process,
    log: Log,
    variables: Vec<Variable>,
    values: Vec<f64>,
    /// Whether the last step asked to end the simulation.
    pub has_ended: bool,
}

impl Instance {
    pub fn start(resources: &Path, token: &CStr, log: Log) -> Option<Box<Self>> {
        let process = Process::start(resources).inspect_err(|cause| log(Status::Error, cause));
        let mut it = Box::new(Self {
            process: process.ok()?,
            log,
            variables: Vec::new(),
            values: Vec::new(),
            has_ended: false,
        });
        let (status, list) = it.call_with_bytes(Call::Instantiate, token.to_bytes().into());
        let lines = str::from_utf8(&list).ok()?.lines();
        it.variables = lines.map(Variable::of).collect::<Option<_>>()?;
        (status == Status::Ok).then_some(it)
    }

    pub fn refuse(&self, cause: &str) -> Status {
        (self.log)(Status::Error, cause);
        Status::Error
    }

    fn exchange(&mut self, call: Call, times_s: [f64; 2], bytes: Vec<u8>) -> (Status, Vec<u8>) {
        let request = Message {
            code: call as u8,
            times_s,
            values: self.values.clone(),
            bytes,
        };
        let reply = match self.process.ask(&request) {
            Ok(reply) => reply,
            Err(cause) => return (self.refuse(&cause), Vec::new()),
        };
        self.values = reply.values;
        self.has_ended &= !matches!(call, Call::Reset | Call::SetState);
        let (status, logged_as) = match Answer::of(reply.code) {
            Some(Answer::Done) => return (Status::Ok, reply.bytes),
            Some(Answer::Warning) => (Status::Warning, Status::Warning),
            Some(Answer::Ended) => (Status::Discard, Status::Warning),
            Some(Answer::Failed) | None => (Status::Error, Status::Error),
        };
        (self.log)(logged_as, &String::from_utf8_lossy(&reply.bytes));
        (status, Vec::new())
    }

    pub fn call(&mut self, call: Call) -> Status {
        self.call_with_bytes(call, Vec::new()).0
    }

    pub fn call_with_bytes(&mut self, call: Call, bytes: Vec<u8>) -> (Status, Vec<u8>) {
        self.exchange(call, [0.0; 2], bytes)
    }

    pub fn set_up(&mut self, start_s: f64, stop_s: Option<f64>) -> Status {
        let times_s = [start_s, stop_s.unwrap_or(f64::INFINITY)];
        self.exchange(Call::SetUp, times_s, Vec::new()).0
    }

    pub fn step(&mut self, time_s: f64, step_s: f64) -> Status {
        let (status, _) = self.exchange(Call::Step, [time_s, step_s], Vec::new());
        self.has_ended = status == Status::Discard;
        status
    }

    pub fn time_s(&self) -> f64 {
        self.values[0]
    }

    fn variable(&self, kind: Type, reference: u32) -> Result<&Variable, String> {
        match self.variables.get(reference as usize) {
            Some(variable) if variable.kind == kind => Ok(variable),
            Some(variable) => Err(format!("`{}` is of another type", variable.name)),
            None => Err(format!("no variable has the value reference {reference}")),
        }
    }

    pub fn get(&self, kind: Type, reference: u32, take: impl FnOnce(f64)) -> Status {
        if let Err(cause) = self.variable(kind, reference) {
            return self.refuse(&cause);
        }
        take(self.values[reference as usize]);
        Status::Ok
    }

    pub fn set(&mut self, kind: Type, reference: u32, value: f64) -> Status {
        let role = match self.variable(kind, reference) {
            Ok(variable) if matches!(variable.role, Role::Input | Role::Parameter) => variable.role,
            Ok(variable) => return self.refuse(&format!("`{}` cannot be set", variable.name)),
            Err(cause) => return self.refuse(&cause),
        };
        self.values[reference as usize] = match kind {
            Type::Flag => (value != 0.0).into(),
            _ => value,
        };
        match role {
            Role::Parameter => self.call(Call::Configure),
            _ => Status::Ok,
        }
    }
}
