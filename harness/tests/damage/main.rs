//! Damaged input, and output that cannot be written.

mod inputs;
mod limits;
mod mutation;
#[path = "../support/mod.rs"]
mod support;
#[cfg(unix)]
mod writing;

/// A short run with a check, and a key to sweep.
const STOP: &str = "duration_s = 0.2\nstop_at_rest = false\ndriver.brake_bar = [[0, 0], [0.1, 150]]\n\
                    sweep.'road.mu' = { values = [0.4, 0.9] }\n\
                    sweep.'driver.speed_kph' = { uniform = [40, 80], steps = 2 }\n\
                    [[check]]\nsignal = 'vx_mps'\nmin = 1\n";

fn desk() -> support::Desk {
    let desk = support::Desk::new();
    desk.write("stop.toml", STOP).write("other.toml", STOP);
    desk
}
