//! The plant against closed forms and independent worked values.

mod chassis;
mod energy;
mod hydraulics;
mod integrators;
mod lanes;
mod powertrain;
mod properties;
mod ride;
mod rig;
mod roads;
mod standstill;
mod tyres;
mod worked_values;
