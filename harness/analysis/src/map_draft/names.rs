//! Which columns may be which signal, by their names and units. The words are English and German.

use std::cmp::Reverse;

use brakebench_logs::{ListedSignal, Unit, name_words};

pub const WHEEL_SPEEDS: [&str; 4] = [
    "wheel_speed_fl_mps",
    "wheel_speed_fr_mps",
    "wheel_speed_rl_mps",
    "wheel_speed_rr_mps",
];
pub const SPEED: &str = "speed_mps";
pub const YAW_RATE: &str = "yaw_rate_degps";
pub const AX: &str = "ax_mps2";
pub const AY: &str = "ay_mps2";
pub const STEERING: &str = "steering_wheel_deg";
pub const PEDAL: &str = "master_pressure_bar";
/// These are taken only from columns that have the bench's own names.
#[rustfmt::skip]
pub const OTHERS: [&str; 13] = [
    "x_m", "y_m", "distance_m", "yaw_deg", "roll_deg", "sideslip_deg", "vx_mps", "vy_mps",
    "accelerator_percent", "pressure_fl_bar", "pressure_fr_bar", "pressure_rl_bar", "pressure_rr_bar",
];

/// The most columns that are tried for one signal.
const MOST_TRIED: usize = 4;

// Each list is of words, and a `*` stands for any ending.
const WHEEL: &str = "wheel* whl* wss ws rad* vrad";
const VELOCITY: &str = "speed spd vel velocity v vx geschw* kmh kph mph vehspd vehiclespeed";
const ACCELERATION: &str = "acc accel acceleration accl accelerometer a g beschl*";
/// What is said about a signal, or asked of it.
const NO_MEASUREMENT: &str = "fault* err* valid* invalid status stat state qual* qf qbit flag dir \
    direction sign vz counter cnt count* checksum crc pulse* tick* impuls* req* cmd command target \
    set desired soll limit max min offset fraction temp* accuracy quality";
/// The other things in a car that have a speed.
const NOT_THE_CAR: &str = "engine eng motor fan pump wind steer* cruise lead rel* lat* vert* y z \
    shaft turbine wheel* whl* yaw";

/// The words of a column's own name, without its message, bus or group.
struct Name(Vec<String>);

impl Name {
    fn has(&self, list: &str) -> bool {
        let is_it = |word: &String, entry: &str| match entry.strip_suffix('*') {
            Some(stem) => word.starts_with(stem),
            None => word == entry,
        };
        (list.split_whitespace()).any(|entry| self.0.iter().any(|word| is_it(word, entry)))
    }

    /// The wheel that it names, in the order of [`WHEEL_SPEEDS`].
    fn wheel(&self) -> Option<usize> {
        const SHORT: [&str; 4] = ["fl lf vl", "fr rf vr", "rl lr hl", "rr hr"];
        let which = |lists: [&str; 2]| lists.iter().position(|list| self.has(list));
        let axle = which(["front frnt frt vorn*", "rear back re hinten"]);
        let side = which(["left lft le l links", "right rght ri r rechts"]);
        (SHORT.iter().position(|list| self.has(list))).or_else(|| Some(2 * axle? + side?))
    }

    /// Whether it reads as `signal`, given whether its unit is one of that.
    fn suggests(&self, signal: &str, has_unit: bool) -> bool {
        let is_acceleration = has_unit || self.has(ACCELERATION);
        if let Some(wheel) = WHEEL_SPEEDS.iter().position(|&name| name == signal) {
            let is_speed = has_unit || self.has(VELOCITY) || self.has("wss ws vrad");
            let is_only_wheel = self.has(WHEEL) && self.0.len() == 2;
            return self.wheel() == Some(wheel) && (is_speed || is_only_wheel);
        }
        let suits = match signal {
            SPEED => self.has(VELOCITY) && !self.has(NOT_THE_CAR),
            YAW_RATE => {
                let is_rate = has_unit || self.has("rate vel* yawrate gierrate yr psip");
                self.has("yaw* gier* yr psip") && is_rate || self.has("gyro*") && self.has("z")
            }
            AX => {
                self.has("ax accx accelx longacc* laengsbeschl* längsbeschl*")
                    || is_acceleration && self.has("x long* lon lng lgt laengs* längs*")
            }
            AY => {
                self.has("ay accy accely latacc* querbeschl*")
                    || is_acceleration && self.has("y lat lateral quer*")
            }
            STEERING => {
                self.has("steer* str strg swa sas lenk* lwi handwheel")
                    && !self.has("rate speed spd vel* torque trq tq moment geschw*")
            }
            PEDAL => {
                let is_pressure =
                    has_unit || self.has("p press pressure pres prs druck bremsdruck");
                is_pressure && self.has("brake* brk* master* mc tmc pmaster brems*")
            }
            _ => false,
        };
        suits && self.wheel().is_none()
    }
}

/// The name without the bus or group that a map adds.
fn without_place(column: &str) -> &str {
    column.rsplit_once('@').map_or(column, |(name, _)| name)
}

/// The factor from a column to `signal`, if the file or the name tells its unit. An error if that is
/// of another quantity.
pub fn stated_factor(signal: &str, listed: &ListedSignal) -> Result<Option<f64>, String> {
    let name = without_place(&listed.column);
    let factor = |signal| Unit::known_factor(signal, name, None, listed.unit.as_deref());
    // A unit that is of no known quantity says nothing against the name.
    let is_known = |unit: &str| {
        let others = [
            "s", "m", "mps", "mps2", "deg", "degps", "bar", "n", "nm", "percent",
        ];
        (others.iter()).any(|ending| Unit::for_signal(unit, &format!("x_{ending}")).is_ok())
    };
    match factor(signal) {
        Err(_) if listed.unit.as_deref().is_some_and(|unit| !is_known(unit)) => Ok(None),
        known => known,
    }
}

/// The factor from a wheel's angular speed to rad/s, if that is what the column holds.
pub fn spin_factor(listed: &ListedSignal) -> Option<f64> {
    stated_factor("spin_radps", listed).ok()?
}

/// How likely `listed` is `signal`; `None` if it is not.
fn rank(signal: &str, listed: &ListedSignal) -> Option<impl Ord + use<>> {
    let full = without_place(&listed.column);
    let own = full.rsplit(['.', ':']).next().unwrap_or(full);
    let is_spin = WHEEL_SPEEDS.contains(&signal) && spin_factor(listed).is_some();
    let has_unit = is_spin || stated_factor(signal, listed).ok()?.is_some();
    let (name, [least, most]) = (Name(name_words(own)), listed.range?);
    let is_ours = [full, own].map(|name| name.eq_ignore_ascii_case(signal));
    let is_flag = least >= 0.0 && most == 1.0 && !has_unit;
    let is_likely = name.suggests(signal, has_unit) && !name.has(NO_MEASUREMENT) && !is_flag;
    (is_ours[1] || is_likely).then(|| {
        let rate_hz = listed.rate_hz.unwrap_or(0.0);
        (
            Reverse((is_ours, least < most, has_unit, rate_hz >= 9.0)),
            name.0.len(),
        )
    })
}

/// Each signal with the columns that it may be, the likeliest first.
pub fn likely_columns(all: &[ListedSignal]) -> impl Iterator<Item = (&'static str, &ListedSignal)> {
    let signals = [
        &WHEEL_SPEEDS[..],
        &[SPEED, YAW_RATE, AX, AY, STEERING, PEDAL],
        &OTHERS,
    ]
    .concat();
    signals.into_iter().flat_map(move |signal| {
        let ranked = all
            .iter()
            .filter_map(|listed| Some((rank(signal, listed)?, listed)));
        let mut ranked = Vec::from_iter(ranked);
        ranked.sort_by(|a, b| a.0.cmp(&b.0));
        (ranked.into_iter().take(MOST_TRIED)).map(move |(_, listed)| (signal, listed))
    })
}
