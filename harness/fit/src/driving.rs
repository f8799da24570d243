//! The fit of one manoeuvre: choosing data, solving, and validating.

use brakebench_interface::units::unit_of;
use brakebench_logs::statistics::extent;
use brakebench_reports::{Identification, SensorError, ValidationCurves, ValidationRows};
use brakebench_scenarios::Scenario;
use brakebench_text::{number, quantity};
use rayon::prelude::*;

use crate::FitOptions;
use crate::follow::car_of;
use crate::manoeuvre::Manoeuvre;
use crate::parameters::Parameters;
use crate::pieces::{Pieces, rows_in};
use crate::recording::{ROW_S, Recording};
use crate::residuals::Residuals;
use crate::solver::Solution;
use crate::unknown::not_identified;
use crate::validation::{as_loaded, check_explained, validate};

/// Fits `scenario` to `manoeuvre`, or leaves it as it is and says why.
pub fn fit(
    manoeuvre: Manoeuvre,
    logs: &[Recording],
    options: &FitOptions,
    scenario: &mut Scenario,
) -> Identification {
    let residuals = Residuals { manoeuvre, logs };
    residuals.identify(options, scenario).unwrap_or_else(|why| {
        let parameters = Parameters::of(manoeuvre, scenario);
        let unknowns = parameters.map(|of| of.unknowns).unwrap_or_default();
        not_identified(manoeuvre.data(), &unknowns, &why)
    })
}

impl Residuals<'_> {
    fn identify(
        &self,
        options: &FitOptions,
        scenario: &mut Scenario,
    ) -> Result<Identification, String> {
        let pieces = self.pieces(options, scenario)?;
        let first = self.manoeuvre.outputs()[0].channel;
        let measured = pieces
            .fitted
            .iter()
            .flat_map(|piece| piece.measured(self.logs, first));
        let measured = Vec::from_iter(measured);
        let ([least, most], needed) = (
            extent(measured.iter().copied()),
            self.manoeuvre.least_swing(),
        );
        if most - least < needed {
            let [swing, needed] =
                [most - least, needed].map(|size| quantity(size, unit_of(first.name())));
            return Err(format!(
                "`{}` varies by only {swing}, and a fit needs {needed}",
                first.name()
            ));
        }
        let parameters = Parameters::of(self.manoeuvre, scenario).ok_or(
            "this tyre model has no cornering stiffness of its own; use `magic-formula` or `linear`",
        )?;
        let solution = self.fit(&parameters, &parameters.unknowns, &pieces.fitted);
        check_explained(first.name(), solution.noise[0], &measured)?;

        let mut identification = solution.identification(self.manoeuvre.data());
        let fitted = match identification.determines_something() {
            true => as_loaded(&parameters.scenario(&solution.values))?,
            false => scenario.clone(),
        };
        let [fitted_s, held_out_s] =
            [&pieces.fitted, &pieces.held_out].map(|pieces| number(rows_in(pieces) as f64 * ROW_S));
        identification.notes.push(format!(
            "Fitted on {fitted_s} s, and validated on another {held_out_s} s."
        ));
        let sensors = self.sensors(&parameters, &solution, &pieces, &mut identification);
        self.validate([scenario, &fitted], &sensors, &pieces, &mut identification);
        *scenario = fitted;
        Ok(identification)
    }

    fn pieces(&self, options: &FitOptions, scenario: &Scenario) -> Result<Pieces, String> {
        let manoeuvre = self.manoeuvre;
        if manoeuvre == Manoeuvre::Handling && !scenario.model.has_yaw() {
            return Err("this `model` cannot steer".into());
        }
        let needs = manoeuvre.needs(options.only.contains(&manoeuvre));
        let is_complete = |log: &Recording| needs.iter().all(|&channel| log.has(channel));
        if !self.logs.iter().any(is_complete) {
            let lacking = needs.iter().filter(|&&channel| !self.logs[0].has(channel));
            let names = Vec::from_iter(lacking.map(|channel| channel.name())).join("` or `");
            let hint = match manoeuvre
                .needs(true)
                .iter()
                .all(|&channel| self.logs[0].has(channel))
            {
                true => "; if it rolled in neutral throughout, give `--only coast-down`",
                false => "",
            };
            return Err(format!("{} has no `{names}`{hint}", self.logs[0].name));
        }
        let pieces = Pieces::of(manoeuvre, self.logs, options.hold_out, |log, row| {
            is_complete(log) && manoeuvre.is_at(log, row, &scenario.vehicle)
        });
        match pieces.fitted.is_empty() {
            true if !pieces.held_out.is_empty() => Err("all usable data is held out".into()),
            true => Err(format!("the car never stays {}", manoeuvre.conditions())),
            false => Ok(pieces),
        }
    }

    /// The sensor errors of every log. For one that was not fitted they are found with the car held.
    fn sensors(
        &self,
        parameters: &Parameters,
        solution: &Solution,
        pieces: &Pieces,
        identification: &mut Identification,
    ) -> Vec<f64> {
        let (values, sensors) = solution.values.split_at(parameters.unknowns.len());
        let (mut sensors, mut unseen) = (sensors.to_vec(), pieces.held_out.clone());
        unseen.retain(|piece| pieces.fitted.iter().all(|fitted| fitted.log != piece.log));
        if !unseen.is_empty() && self.manoeuvre != Manoeuvre::CoastDown {
            let mut held = parameters.unknowns.clone();
            held.iter_mut()
                .zip(values)
                .for_each(|(unknown, &value)| unknown.fix_at(value));
            let found = self.fit(parameters, &held, &unseen).values;
            sensors
                .iter_mut()
                .zip(&found[held.len()..])
                .for_each(|(error, own)| *error += own);
        }
        let names = self.sensor_unknowns(&[], 1.0);
        for (log, recording) in self.logs.iter().enumerate() {
            let own = self
                .of_log(&names, log)
                .iter()
                .zip(self.of_log(&sensors, log));
            identification
                .sensor_errors
                .extend(
                    own.filter(|(_, value)| **value != 0.0)
                        .map(|(unknown, &value)| SensorError {
                            log: recording.name.clone(),
                            name: unknown.name.clone(),
                            value,
                        }),
                );
        }
        sensors
    }

    /// Drives the prior and the fitted car over the held-out pieces, or with none over the fitted.
    fn validate(
        &self,
        scenarios: [&Scenario; 2],
        sensors: &[f64],
        pieces: &Pieces,
        identification: &mut Identification,
    ) {
        let is_held_out = !pieces.held_out.is_empty();
        let pieces = if is_held_out {
            &pieces.held_out
        } else {
            &pieces.fitted
        };
        let ([prior, fitted], perfect) = (scenarios, vec![0.0; sensors.len()]);
        let runs = [(prior, sensors), (fitted, sensors), (fitted, &perfect)].map(
            |(scenario, sensors)| -> Vec<_> {
                let car = [car_of(scenario)];
                let drive = |piece| self.readings(&car, &[sensors], piece).remove(0);
                pieces.par_iter().map(drive).collect()
            },
        );
        for (index, output) in self.manoeuvre.outputs().iter().enumerate() {
            // A NaN after each piece parts the lines.
            let [prior, fitted, uncorrected] = runs.each_ref().map(|by_piece| {
                Vec::from_iter(
                    by_piece
                        .iter()
                        .flat_map(|of| of[index].iter().copied().chain([f64::NAN])),
                )
            });
            let measured = Vec::from_iter(
                (pieces.iter())
                    .flat_map(|piece| piece.measured(self.logs, output.channel).chain([f64::NAN])),
            );
            let curves = ValidationCurves {
                rows: ValidationRows::Time { step_s: ROW_S },
                measured,
                prior,
                fitted,
            };
            let signal = output.channel.name();
            let validation = validate(signal, is_held_out, index == 0, curves, &uncorrected);
            identification.validations.extend(validation);
        }
    }
}
