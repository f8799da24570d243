//! Whether the signals of a log tell of one motion. The allowances are ours: they let delays, grades
//! and sensors' errors pass, and catch wrong units and sensors that fail.

use brakebench_interface::WHEELS;

use super::physics::{MOVING_MPS, SLIDING_DEGPS};
use super::spikes::hold_s;
use crate::{Log, Signal, StoredColumn};

const ROW_US: i64 = 20_000;
const ROW_S: f64 = ROW_US as f64 / 1e6;
/// Signals are compared over a second, at every quarter of one.
const WINDOW_ROWS: usize = 50;
const STRIDE_ROWS: usize = 12;
/// Above this the pedal brakes every wheel, and below the other it brakes none.
const BRAKING_BAR: f64 = 15.0;
const RELEASED_BAR: f64 = 2.0;

/// One signal on the common rows. It is NaN in a gap, where no comparison holds.
struct Rows<'a> {
    name: &'a str,
    values: StoredColumn,
    /// How old a value can be.
    hold_s: f64,
    zero_us: i64,
}

type Window = [usize; 2];

impl<'a> Rows<'a> {
    fn of(log: &Log, signal: &'a Signal) -> Self {
        Self {
            name: &signal.name,
            values: log.measured_as(signal, ROW_US),
            hold_s: hold_s(signal.times_us.iter(), signal.values.iter()),
            zero_us: signal.zero_us,
        }
    }

    fn change(&self, [from, to]: Window) -> f64 {
        self.values.at(to) - self.values.at(from)
    }

    fn integral(&self, [from, to]: Window) -> f64 {
        let ends = (self.values.at(from) + self.values.at(to)) / 2.0;
        (self.values.within(from..to + 1).sum::<f64>() - ends) * ROW_S
    }

    fn peak(&self, [from, to]: Window) -> f64 {
        (self.values.within(from..to + 1)).fold(0.0, |peak, value| value.abs().max(peak))
    }

    fn span(&self, window: Window) -> String {
        Signal::span(window.map(|row| self.zero_us + row as i64 * ROW_US))
    }
}

/// Refuses the first contradiction among the signals that `find` gives.
pub(super) fn check<'a>(
    log: &Log,
    find: impl Fn(&str) -> Option<&'a Signal>,
) -> Result<(), String> {
    // A column that never moves only fills a place. `dead_signals` keeps checks from believing it.
    let rows = |name: &str| {
        let signal = find(name).filter(|signal| {
            signal
                .values
                .iter()
                .pairs()
                .any(|[last, value]| value != last)
        })?;
        Some(Rows::of(log, signal))
    };
    let Some(speed) = find("speed_mps").or_else(|| find("vx_mps")) else {
        return Ok(());
    };
    let mut speed = Rows::of(log, speed);
    let sideways = rows("vy_mps").filter(|_| speed.name == "vx_mps");
    let across_mps = |row| sideways.as_ref().map_or(0.0, |vy| vy.values.at(row));
    let along_mps = speed.values.iter().enumerate();
    speed.values = (along_mps.map(|(row, mps)| libm::hypot(mps, across_mps(row)))).collect();
    let compare = || {
        if let Some(x) = rows("x_m")
            && let Some(y) = find("y_m")
        {
            with_travel(&speed, &[x, Rows::of(log, y)])?;
        }
        if let Some(distance) = rows("distance_m") {
            with_travel(&speed, &[distance])?;
        }
        if let Some(ax) = rows("ax_mps2") {
            let signs = [
                ("yaw_rate_degps", SLIDING_DEGPS),
                ("sideslip_deg", 15.0),
                ("vy_mps", 3.0),
            ];
            let signs = Vec::from_iter(
                signs
                    .iter()
                    .filter_map(|&(name, most)| Some((rows(name)?, most))),
            );
            with_acceleration(&speed, &ax, |window| {
                signs.iter().any(|(sign, most)| sign.peak(window) > *most)
            })?;
        }
        if let Some((yaw_rate, yaw)) = rows("yaw_rate_degps").zip(rows("yaw_deg")) {
            heading_with_rate(&speed, &yaw, &yaw_rate)?;
        }
        let wheels = Vec::from_iter(
            WHEELS
                .iter()
                .filter_map(|wheel| rows(&format!("wheel_speed_{wheel}_mps"))),
        );
        match rows("master_pressure_bar") {
            Some(pedal) if wheels.len() == WHEELS.len() => with_wheels(&speed, &wheels, &pedal),
            _ => Ok(()),
        }
    };
    compare().map_err(|cause: String| {
        format!(
            "{cause}; check their `unit` and `sign` in the map, or leave out the one that is wrong"
        )
    })
}

fn windows(rows: &Rows<'_>) -> impl Iterator<Item = Window> + use<> {
    let starts = (0..rows.values.rows().saturating_sub(WINDOW_ROWS)).step_by(STRIDE_ROWS);
    starts.map(|from| [from, from + WINDOW_ROWS])
}

fn with_travel(speed: &Rows<'_>, axes: &[Rows<'_>]) -> Result<(), String> {
    // An axis that changes seldom may only be one along which the car hardly moves.
    let holds_s = axes
        .iter()
        .map(|axis| axis.hold_s)
        .filter(|&hold_s| hold_s > 0.0);
    let hold_s = holds_s.reduce(f64::min).unwrap_or(0.0);
    let compare = |window: Window, [by_speed_m, moved_m]: [f64; 2], share: f64| {
        let stale_m = speed.peak(window) * (1.5 * hold_s + speed.hold_s / 2.0);
        match (by_speed_m - moved_m).abs() > 1.5 + stale_m + share * moved_m {
            false => Ok(()),
            true => Err(format!(
                "{}, `{}` makes {by_speed_m:.1} m, but `{}` {moved_m:.1} m",
                speed.span(window),
                speed.name,
                Vec::from_iter(axes.iter().map(|axis| axis.name)).join("` with `")
            )),
        }
    };
    let travel_m = |window: Window| {
        let moved_m = axes
            .iter()
            .fold(0.0, |sum, axis| libm::hypot(sum, axis.change(window)));
        [speed.integral(window), moved_m]
    };
    windows(speed).try_for_each(|window| compare(window, travel_m(window), 0.1))?;
    // Over the whole log, delays cancel and a smaller error of scale shows.
    let last = speed.values.rows() - 1;
    let halves = (0..last)
        .step_by(WINDOW_ROWS / 2)
        .map(|from| travel_m([from, last.min(from + WINDOW_ROWS / 2)]));
    let moving = halves
        .filter(|[by_speed_m, moved_m]| *by_speed_m > MOVING_MPS / 2.0 && moved_m.is_finite());
    compare(
        [0, last],
        moving.fold([0.0; 2], |sum, part| [sum[0] + part[0], sum[1] + part[1]]),
        0.04,
    )
}

fn with_acceleration(
    speed: &Rows<'_>,
    ax: &Rows<'_>,
    slides: impl Fn(Window) -> bool,
) -> Result<(), String> {
    // A car that slides is slowed by forces across it too.
    for window in windows(speed).filter(|&window| !slides(window)) {
        // By size, because speed has no sign in reverse.
        let [changed_mps, by_ax_mps] = [speed.change(window).abs(), ax.integral(window).abs()];
        let allowed_mps =
            3.0 + changed_mps.max(by_ax_mps) * (0.3 + speed.hold_s + ax.hold_s.min(0.2));
        if (changed_mps - by_ax_mps).abs() > allowed_mps {
            return Err(format!(
                "{}, `{}` changes by {changed_mps:.1} m/s, but `{}` makes {by_ax_mps:.1} m/s",
                speed.span(window),
                speed.name,
                ax.name
            ));
        }
    }
    Ok(())
}

fn heading_with_rate(speed: &Rows<'_>, yaw: &Rows<'_>, rate: &Rows<'_>) -> Result<(), String> {
    let is_moving = |&[from, to]: &Window| {
        speed
            .values
            .within(from..to + 1)
            .all(|mps| mps > MOVING_MPS)
    };
    for window in windows(speed).filter(is_moving) {
        let [turned_deg, by_rate_deg] = [yaw.change(window), rate.integral(window)];
        if (turned_deg - by_rate_deg).abs() > 6.0 + rate.peak(window) * (0.3 + yaw.hold_s) {
            return Err(format!(
                "{}, `{}` turns by {turned_deg:.1}°, but `{}` makes {by_rate_deg:.1}°",
                speed.span(window),
                yaw.name,
                rate.name
            ));
        }
    }
    Ok(())
}

/// Wheels lock and spin, so little is sure: braked ones do not all outrun the car, nor does one with
/// a reading that stands still, and at some time a free one keeps up with it.
fn with_wheels(speed: &Rows<'_>, wheels: &[Rows<'_>], pedal: &Rows<'_>) -> Result<(), String> {
    const LASTING_ROWS: usize = 15;
    /// How fast a held reading goes stale.
    const BRAKING_MPS2: f64 = 10.0;
    let (name, mut outrun_rows, mut has_rolled) = (speed.name, 0, false);
    let (mut free_rows, mut free) = (0, None);
    for (row, (car_mps, bar)) in speed
        .values
        .iter()
        .zip(pedal.values.iter())
        .enumerate()
        .skip(1)
    {
        let outruns = |wheel: &&Rows<'_>| {
            bar > BRAKING_BAR
                && wheel.values.at(row).abs() > 1.1 * car_mps + 2.0 + BRAKING_MPS2 * wheel.hold_s
        };
        let do_all = wheels.iter().all(|wheel| outruns(&wheel));
        let wrong = (wheels.iter().filter(outruns))
            .find(|wheel| do_all || wheel.change([row - 1, row]) == 0.0);
        outrun_rows = wrong.map_or(0, |_| outrun_rows + 1);
        if let Some(wheel) = wrong.filter(|_| outrun_rows > LASTING_ROWS) {
            let span = speed.span([row - LASTING_ROWS, row]);
            return Err(format!(
                "{span}, `{}` is far above `{name}`, though the wheel is braked",
                wheel.name
            ));
        }
        if bar < RELEASED_BAR && car_mps > 5.0 {
            free_rows += 1;
            free.get_or_insert([row; 2])[1] = row;
            has_rolled |= !wheels
                .iter()
                .all(|wheel| wheel.values.at(row).abs() < 0.92 * car_mps);
        }
    }
    match free {
        Some(window) if !has_rolled && free_rows > LASTING_ROWS => Err(format!(
            "{}, no unbraked wheel's speed ever reaches 92 % of `{name}`",
            speed.span(window)
        )),
        _ => Ok(()),
    }
}
