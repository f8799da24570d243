//! The parameters that a fit identified, how well they repeat the measurements, and their page.

use brakebench_interface::units::unit_of;
use brakebench_logs::statistics::extent;
use brakebench_text::{number, quantity};
use serde::{Deserialize, Serialize};

use crate::{Chart, Colour, Page, Series, Style, Table, label_of};

/// More rows than this make a chart over time unreadable.
const MOST_DRAWN_ROWS: usize = 9000;

/// What `fit.svg` shows.
#[derive(Clone, Debug)]
pub struct FitSummary<'a> {
    /// The name of the car.
    pub vehicle: &'a str,
    /// The command that made the fit.
    pub command: &'a str,
    /// The outcome in a sentence.
    pub conclusion: String,
    /// The values that the fit relied on and could not check.
    pub taken_as_known: Option<String>,
    /// What became of an earlier fit's values, in sentences.
    pub history: &'a [String],
    /// What was assumed or bridged in the logs.
    pub warnings: &'a [String],
    /// One for each kind of data that was tried.
    pub identifications: &'a [Identification],
}

/// The kind of data that an identification uses. The serialised names are those of `fit.json`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
pub enum FitData {
    /// A table of measured forces.
    #[default]
    #[serde(rename = "Tyre forces")]
    TyreForces,
    /// Rolling in neutral.
    #[serde(rename = "Coast-down")]
    CoastDown,
    /// Working the accelerator.
    Drive,
    /// Steering.
    Handling,
}

impl FitData {
    /// As a heading.
    pub fn title(self) -> &'static str {
        match self {
            Self::TyreForces => "Tyre forces",
            Self::CoastDown => "Coast-down",
            Self::Drive => "Drive",
            Self::Handling => "Handling",
        }
    }
}

/// The parameters that one kind of data gave: a manoeuvre, or a table of tyre forces.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Identification {
    /// The kind of data.
    #[serde(rename = "title")]
    pub data: FitData,
    /// What data it used, or why it used none.
    pub notes: Vec<String>,
    /// Its parameters.
    pub estimates: Vec<Estimate>,
    /// One for each measured signal, the main one first.
    #[serde(rename = "agreements")]
    pub validations: Vec<Validation>,
    /// What it allowed for.
    pub sensor_errors: Vec<SensorError>,
}

/// One parameter after a fit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Estimate {
    /// Its key, or else a name that ends in its unit.
    pub name: String,
    /// What it was before.
    pub prior: f64,
    /// What it is in the written files.
    pub value: f64,
    /// Its 95 % confidence interval. With none, the data cannot determine it.
    pub interval: Option<[f64; 2]>,
}

/// How well the plant repeats one measured signal, as rms values in its unit.
#[derive(Clone, Debug, Serialize)]
pub struct Validation {
    /// Its name.
    pub signal: String,
    /// Whether the fit never saw this data.
    pub is_held_out: bool,
    /// Of the measurement about its mean.
    pub variation: f64,
    /// Of the car before this identification.
    pub prior_error: f64,
    /// Of the car as written.
    pub fitted_error: f64,
    /// The same against the measurement as logged, allowing for no error of any sensor.
    pub uncorrected_error: f64,
    /// Whether it can fail the fit.
    #[serde(skip)]
    pub is_decisive: bool,
    /// The values that were compared.
    #[serde(skip)]
    pub curves: ValidationCurves,
}

/// One signal at each row of the validation data. A NaN parts two pieces of a log.
#[derive(Clone, Debug)]
pub struct ValidationCurves {
    /// What differs from row to row.
    pub rows: ValidationRows,
    /// As measured.
    pub measured: Vec<f64>,
    /// By the car before this identification.
    pub prior: Vec<f64>,
    /// By the car as written.
    pub fitted: Vec<f64>,
}

/// What the rows of validation data are.
#[derive(Clone, Debug)]
pub enum ValidationRows {
    /// Instants of a log.
    Time {
        /// The time between them.
        step_s: f64,
    },
    /// Longitudinal forces at these slips.
    Slip(Vec<f64>),
    /// Lateral forces at these slip angles.
    SlipAngleRad(Vec<f64>),
}

/// An offset, gain or delay of one log's sensor.
#[derive(Clone, Debug, Serialize)]
pub struct SensorError {
    /// The log's path.
    pub log: String,
    /// What it is, with its unit.
    pub name: String,
    /// Its size.
    pub value: f64,
}

impl FitSummary<'_> {
    /// The text of `fit.svg`.
    pub fn svg(&self) -> String {
        let mut page = Page {
            title: format!("Fit of {}", self.vehicle),
            description: self.conclusion.clone(),
            facts: vec![("Command".into(), self.command.into())],
            ..Page::default()
        };
        let mut add_facts = |name: &str, texts: &[String]| {
            (page.facts).extend(texts.iter().map(|text| (name.into(), text.clone())));
        };
        add_facts("Taken as known", self.taken_as_known.as_slice());
        add_facts("Earlier fit", self.history);
        add_facts("Warning", self.warnings);
        for identification in self.identifications {
            add_facts(identification.data.title(), &identification.notes);
            page.tables.extend(identification.tables());
            page.tables.extend(identification.sensor_table());
            (page.charts).extend(identification.validations.iter().map(Validation::chart));
        }
        page.to_svg()
    }
}

impl Identification {
    /// Whether the data determines any of its parameters.
    pub fn determines_something(&self) -> bool {
        self.estimates.iter().any(|each| each.interval.is_some())
    }

    /// Its parameters and its validation. There are none if no fit was made.
    pub fn tables(&self) -> Vec<Table> {
        let Some(first) = self.validations.first() else {
            return Vec::new();
        };
        vec![
            Table::of_rows(
                &format!("{}: parameters", self.data.title()),
                &["Parameter", "Prior", "Written", "95 % interval"],
                self.estimates.iter().map(Estimate::row),
            ),
            Table::of_rows(
                &format!("{}: rms errors on {}", self.data.title(), first.data_text()),
                &[
                    "Signal",
                    "Its own variation",
                    "Prior",
                    "Fitted",
                    "Fitted, sensors uncorrected",
                ],
                self.validations.iter().map(Validation::row),
            ),
        ]
    }

    fn sensor_table(&self) -> Option<Table> {
        let rows = (self.sensor_errors.iter())
            .map(|error| vec![error.name.clone(), number(error.value), error.log.clone()]);
        let title = format!("{}: sensor errors allowed for", self.data.title());
        let table = Table::of_rows(&title, &["Error", "Size", "Log"], rows);
        (!table.rows.is_empty()).then_some(table)
    }
}

impl Estimate {
    fn row(&self) -> Vec<String> {
        let [prior, value] = [self.prior, self.value].map(number);
        let interval = match self.interval {
            Some([from, to]) => format!("{} to {}", number(from), number(to)),
            None if value == prior => "not determined; prior kept".into(),
            None => "not determined; prior given up".into(),
        };
        vec![self.name.clone(), prior, value, interval]
    }
}

impl Validation {
    /// The data that it was made on, in words.
    pub fn data_text(&self) -> &'static str {
        match self.is_held_out {
            true => "held-out data",
            false => "the fitted data, as none was left to hold out",
        }
    }

    fn row(&self) -> Vec<String> {
        let sizes = [
            self.variation,
            self.prior_error,
            self.fitted_error,
            self.uncorrected_error,
        ];
        let sizes = sizes.map(|size| quantity(size, unit_of(&self.signal)));
        [self.signal.clone()].into_iter().chain(sizes).collect()
    }

    fn chart(&self) -> Chart {
        let (title, x_label, y_label, slips) = match &self.curves.rows {
            ValidationRows::Time { step_s } => return self.chart_over_time(*step_s),
            ValidationRows::Slip(slips) => ("Longitudinal", "Slip", "Fx (N)", slips),
            ValidationRows::SlipAngleRad(angles) => {
                ("Lateral", "Slip angle (rad)", "Fy (N)", angles)
            }
        };
        let cloud = |label: &str, forces_n: &[f64], style, colour| {
            let points = slips.iter().zip(forces_n).map(|(&x, &y)| [x, y]);
            Series::line(label, points).styled(style).coloured(colour)
        };
        let ValidationCurves {
            measured,
            prior,
            fitted,
            ..
        } = &self.curves;
        Chart::new(format!("{title} force on held-out rows"), x_label, y_label)
            .with(cloud("Fitted", fitted, Style::Dots, Colour::Blue))
            .with(cloud("Measured", measured, Style::Points, Colour::Orange))
            .with(cloud("Prior", prior, Style::Dots, Colour::Grey))
    }

    fn chart_over_time(&self, step_s: f64) -> Chart {
        let line = |label: &str, values: &[f64], colour| {
            let rows = values.iter().take(MOST_DRAWN_ROWS).enumerate();
            let points = rows.map(|(row, &value)| [row as f64 * step_s, value]);
            Series::line(label, points).coloured(colour)
        };
        let (label, unit) = (label_of(&self.signal), unit_of(&self.signal));
        let mut chart = Chart::new(
            format!("{label} on {}", self.data_text()),
            "Time, with pieces end to end (s)",
            format!("{label} ({unit})"),
        );
        let curves = &self.curves;
        chart.series = vec![
            line("Fitted", &curves.fitted, Colour::Blue),
            line("Measured", &curves.measured, Colour::Orange),
            line("Prior", &curves.prior, Colour::Grey).styled(Style::Dashed),
        ];
        // The prior may spin, which would flatten the rest.
        let [least, most] = extent(curves.measured.iter().take(MOST_DRAWN_ROWS).copied());
        let margin = 0.2 * (most - least);
        chart.y.range = (margin > 0.0).then_some([least - margin, most + margin]);
        chart.wide = true;
        chart
    }
}
