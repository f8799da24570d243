//! The plant against closed forms and independent worked values.

mod chassis;
mod hydraulics;
mod lanes;
mod rig;
mod standstill;
mod tyres;
mod worked_values;
