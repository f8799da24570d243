//! The functions of `brakebench.h` for the reference controller, with its input and output drivers.

use core::cell::RefCell;
use core::ffi::c_char;

use brakebench_controller::{
    self as fixed, Calibration, CalibrationError, Controller, Memory, PARAMETERS, SIGNAL_NAMES,
    Torque, Wide,
};
use cortex_m::interrupt::{Mutex, free};

use crate::header::{Description, Inputs, Outputs, Parameter, Setup};
use crate::scaling::{nameplate, to_fixed, to_float};

const EVERY_FUNCTION: u32 = 0b11111;
const VALVES: u32 = 0;
const TEXT_BYTES: usize = 160;

type Nvm = [u8; Memory::BYTES];

static RUNNING: Mutex<RefCell<Option<(Controller, &mut Nvm)>>> = Mutex::new(RefCell::new(None));

/// A constant array, with an `$item` for each `$index` of `$list`.
macro_rules! table {
    ($list:ident, |$index:ident| $item:expr) => {{
        let mut $index = 0;
        let mut items = [$item; $list.len()];
        while $index < items.len() {
            items[$index] = $item;
            $index += 1;
        }
        items
    }};
}

const fn c_string(text: &str) -> [u8; TEXT_BYTES] {
    assert!(text.len() < TEXT_BYTES);
    let mut bytes = [0; TEXT_BYTES];
    (bytes.split_at_mut(text.len()).0).copy_from_slice(text.as_bytes());
    bytes
}

/// To six decimals, so that typing a limit stays within it.
const fn as_written(limit: Wide) -> f64 {
    let value = limit.to_bits() as f64 / (1_u64 << Wide::FRAC_NBITS) as f64;
    (value * 1e6 + 0.5_f64.copysign(value)) as i64 as f64 / 1e6
}

static PARAMETER_TEXTS: [[[u8; TEXT_BYTES]; 2]; PARAMETERS.len()] = table!(PARAMETERS, |index| [
    c_string(PARAMETERS[index].name),
    c_string(PARAMETERS[index].description)
]);
static DECLARED: [Parameter; PARAMETERS.len()] = table!(PARAMETERS, |index| Parameter {
    name: &PARAMETER_TEXTS[index][0][0],
    // Stands for a value that was not set.
    initial: f64::NAN,
    min: as_written(PARAMETERS[index].min),
    max: as_written(PARAMETERS[index].max),
    description: &PARAMETER_TEXTS[index][1][0],
});
static SIGNAL_TEXTS: [[u8; TEXT_BYTES]; SIGNAL_NAMES.len()] =
    table!(SIGNAL_NAMES, |index| c_string(SIGNAL_NAMES[index]));
static SIGNALS: [&u8; SIGNAL_NAMES.len()] = table!(SIGNAL_NAMES, |index| &SIGNAL_TEXTS[index][0]);
static NAME: [u8; TEXT_BYTES] = c_string("reference on a Cortex-M4");

#[unsafe(no_mangle)]
extern "C" fn brakebench_describe() -> &'static Description {
    static DESCRIPTION: Description = Description {
        header: [0; 6],
        name: &NAME[0],
        period_us: fixed::PERIOD_US,
        functions: EVERY_FUNCTION,
        commands: VALVES,
        nvm_size: Memory::BYTES as u32,
        parameters: &DECLARED[0],
        parameter_count: DECLARED.len(),
        signals: &SIGNALS[0],
        signal_count: SIGNALS.len(),
        tables: None,
        table_count: 0,
    };
    &DESCRIPTION
}

fn calibration(setup: &Setup, values: &[f64]) -> Result<Calibration, CalibrationError> {
    let car = nameplate(setup.vehicle, setup.teeth);
    let mut calibration = Calibration::new(&car, setup.abs_on != 0, setup.esc_on != 0)?;
    for (parameter, &value) in PARAMETERS
        .iter()
        .zip(values)
        .filter(|(_, value)| !value.is_nan())
    {
        calibration.set(parameter.name, Wide::saturating_from_num(value))?;
    }
    Ok(calibration)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn brakebench_init(setup: &Setup) -> *const c_char {
    // SAFETY: the header promises a value for each parameter, and the memory that was asked for.
    let (values, nvm) = unsafe {
        let values = core::slice::from_raw_parts(setup.calibration, PARAMETERS.len());
        (values, &mut *setup.nvm.cast::<Nvm>())
    };
    let Ok(calibration) = calibration(setup, values) else {
        return c"the car is out of the reference controller's range; `--controller reference` names the figure".as_ptr();
    };
    let controller = Controller::remembering(&calibration, Memory::from_bytes(nvm));
    free(|alone| RUNNING.borrow(alone).replace(Some((controller, nvm))));
    core::ptr::null()
}

#[unsafe(no_mangle)]
extern "C" fn brakebench_step(
    inputs: &Inputs,
    outputs: &mut Outputs,
    signals: &mut [f64; SIGNAL_NAMES.len()],
) {
    free(|alone| {
        if let Some((controller, _)) = &mut *RUNNING.borrow(alone).borrow_mut() {
            drive(outputs, &controller.step(&sense(inputs)));
            *signals = controller.signals().map(to_float);
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn brakebench_shutdown() {
    if let Some((controller, nvm)) = free(|alone| RUNNING.borrow(alone).take()) {
        *nvm = controller.memory().to_bytes();
    }
}

fn sense(inputs: &Inputs) -> fixed::Inputs {
    let torques = |nm: [f64; 4]| nm.map(to_fixed).map(Torque);
    let powertrain = || fixed::DriveSensor {
        torque: torques(inputs.drive_torque_nm),
        demand: torques(inputs.drive_demand_nm),
        engine_speed_rpm: inputs.engine_speed_rpm.abs() as u16,
        gear: inputs.gear.clamp(-1, i8::MAX.into()) as i8,
        shifting: inputs.shifting != 0,
    };
    fixed::Inputs {
        time_us: inputs.time_us,
        wheels: core::array::from_fn(|wheel| fixed::WheelSensor {
            edge_count: inputs.edge_count[wheel],
            last_edge_us: inputs.last_edge_us[wheel],
            speed: fixed::Speed(to_fixed(inputs.wheel_speed_mps[wheel])),
        }),
        drive: (inputs.gear != 0).then(powertrain).unwrap_or_default(),
        yaw_rate: fixed::YawRate(to_fixed(inputs.yaw_rate_degps)),
        ax: fixed::Acceleration(to_fixed(inputs.ax_mps2)),
        ay: fixed::Acceleration(to_fixed(inputs.ay_mps2)),
        steering_wheel: fixed::Angle(to_fixed(inputs.steering_wheel_deg)),
        master_pressure: fixed::Pressure(to_fixed(inputs.master_pressure_bar)),
        inertial_age_us: inputs.inertial_age_us,
        steering_age_us: inputs.steering_age_us,
    }
}

fn drive(outputs: &mut Outputs, commands: &fixed::Outputs) {
    let bound = |torques: Option<[Torque; 4]>| {
        let nm = torques.unwrap_or_default().map(|torque| to_float(torque.0));
        (torques.is_some().into(), nm)
    };
    outputs.inlet = commands.inlet.map(|opening| to_float(opening.0));
    outputs.outlet = commands.outlet.map(|opening| to_float(opening.0));
    outputs.isolation_shut = commands.isolation_shut.map(u8::from);
    outputs.pump_on = commands.pump_on.into();
    outputs.warning_lamp = commands.warning_lamp.into();
    (outputs.lower_drive, outputs.drive_max_nm) = bound(commands.drive_max);
    (outputs.raise_drive, outputs.drive_min_nm) = bound(commands.drive_min);
}
