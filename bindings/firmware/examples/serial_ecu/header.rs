//! The structures of `brakebench.h`, which documents their fields.
#![allow(
    dead_code,
    reason = "C reads them, and the controller needs only some inputs"
)]

include!(concat!(env!("OUT_DIR"), "/ports.rs"));

#[repr(C)]
pub struct Setup {
    pub vehicle: &'static Vehicle,
    pub calibration: *const f64,
    pub nvm: *mut u8,
    pub teeth: u32,
    pub abs_on: u8,
    pub esc_on: u8,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Parameter {
    pub name: &'static u8,
    pub initial: f64,
    pub min: f64,
    pub max: f64,
    pub description: &'static u8,
}

#[repr(C)]
pub struct Description {
    /// The link does not read it, as it tells the bench of its own header.
    pub header: [u32; 6],
    pub name: &'static u8,
    pub period_us: u32,
    pub functions: u32,
    pub commands: u32,
    pub nvm_size: u32,
    pub parameters: &'static Parameter,
    pub parameter_count: usize,
    pub signals: &'static &'static u8,
    pub signal_count: usize,
    /// The reference controller has none.
    pub tables: Option<&'static u8>,
    pub table_count: usize,
}
