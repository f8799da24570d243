//! What the FMU's library and its process say to each other. Both compile this file.

use std::io::{self, Read, Write};

/// Among the FMU's resources: the program, and the name of the system's loader that starts it.
pub const PROGRAM: &str = "brakebench";
pub const LOADER: &str = "loader.txt";
/// The program's first argument. The second is the folder of resources.
pub const COMMAND: &str = "serve-fmu";

macro_rules! codes {
    ($($(#[$about:meta])* $name:ident { $($(#[$own:meta])* $variant:ident,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($(#[$own])* $variant,)* }

        impl $name {
            pub fn of(code: u8) -> Option<Self> {
                [$(Self::$variant),*].get(usize::from(code)).copied()
            }
        }
    )*};
}

codes! {
    /// What the library asks for.
    Call {
        /// With the importer's token. It is answered with a line for each variable: the digits of its
        /// [`Type`] and [`Role`], and its name.
        Instantiate,
        /// A parameter was set.
        Configure,
        /// With the start and stop times.
        SetUp,
        EnterInitialisation,
        ExitInitialisation,
        /// With the time and the length of the step.
        Step,
        Terminate,
        Reset,
        GetState,
        SetState,
    }
    /// How that went. All but the first come with a message.
    Answer {
        Done,
        Warning,
        /// The simulation cannot go beyond this time, though nothing is wrong with it.
        Ended,
        Failed,
    }
    /// How an importer reads a variable.
    Type {
        Real,
        Signed,
        Unsigned,
        Flag,
    }
    /// What a variable is for. The first variable is the time.
    Role {
        Time,
        Parameter,
        Input,
        Output,
        Constant,
    }
}

/// A call or its answer.
#[derive(Default)]
pub struct Message {
    pub code: u8,
    pub times_s: [f64; 2],
    /// Of all variables, by their value references.
    pub values: Vec<f64>,
    pub bytes: Vec<u8>,
}

impl Message {
    /// Sends it in one piece, so that the other side wakes once.
    pub fn send(&self, mut line: impl Write) -> io::Result<()> {
        let mut whole = Vec::with_capacity(64 + 8 * self.values.len() + self.bytes.len());
        for count in [self.code.into(), self.values.len(), self.bytes.len()] {
            whole.extend_from_slice(&(count as u64).to_le_bytes());
        }
        for number in self.times_s.iter().chain(&self.values) {
            whole.extend_from_slice(&number.to_le_bytes());
        }
        whole.extend_from_slice(&self.bytes);
        line.write_all(&whole)
    }

    pub fn receive(mut line: impl Read) -> io::Result<Self> {
        let mut head = [[0; 8]; 5];
        line.read_exact(head.as_flattened_mut())?;
        let [code, values, bytes, times_s @ ..] = head;
        let mut values = vec![[0; 8]; u64::from_le_bytes(values) as usize];
        line.read_exact(values.as_flattened_mut())?;
        let mut bytes = vec![0; u64::from_le_bytes(bytes) as usize];
        line.read_exact(&mut bytes)?;
        Ok(Self {
            code: code[0],
            times_s: times_s.map(f64::from_le_bytes),
            values: values.into_iter().map(f64::from_le_bytes).collect(),
            bytes,
        })
    }
}
