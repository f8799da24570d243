//! The arrays, curves and maps of a controller in Python.

use brakebench_interface::{self as interface, Shape};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

#[derive(FromPyObject, IntoPyObject)]
enum Values {
    Rows(Vec<Vec<f64>>),
    List(Vec<f64>),
}

type Axis = Option<Vec<f64>>;

/// An array, a curve over `x`, or a map with a row for each of `y`. Call it to look a value up.
#[pyclass(frozen, from_py_object, module = "brakebench")]
#[derive(Clone)]
pub struct Table(pub interface::Table);

#[pymethods]
impl Table {
    #[new]
    #[pyo3(signature = (values, x = None, y = None, min = None, max = None, description = ""))]
    fn new(
        values: Values,
        x: Axis,
        y: Axis,
        min: Option<f64>,
        max: Option<f64>,
        description: &str,
    ) -> PyResult<Self> {
        let (shape, values) = match values {
            Values::List(values) => (Shape::list(values.len()), values),
            Values::Rows(rows) => {
                let columns = rows.first().map_or(0, Vec::len);
                if rows.iter().any(|row| row.len() != columns) {
                    return Err(PyValueError::new_err(
                        "the rows of a table must be equally long",
                    ));
                }
                let shape = Shape::declared(rows.len(), columns, y.is_some());
                (shape.map_err(PyValueError::new_err)?, rows.concat())
            }
        };
        let table = interface::Table {
            shape,
            x: x.unwrap_or_default(),
            y: y.unwrap_or_default(),
            min: min.unwrap_or(f64::MIN),
            max: max.unwrap_or(f64::MAX),
            description: description.into(),
            ..interface::Table::array("", &values)
        };
        (table.check()).map_err(|fault| PyValueError::new_err(format!("the table {fault}")))?;
        Ok(Self(table))
    }

    #[getter]
    fn values(&self) -> Values {
        let interface::Table { shape, values, .. } = &self.0;
        match shape.rows {
            Some(_) => Values::Rows(values.chunks(shape.columns).map(Vec::from).collect()),
            None => Values::List(values.clone()),
        }
    }

    #[getter]
    fn x(&self) -> Axis {
        Some(self.0.x.clone()).filter(|x| !x.is_empty())
    }

    #[getter]
    fn y(&self) -> Axis {
        Some(self.0.y.clone()).filter(|y| !y.is_empty())
    }

    #[pyo3(signature = (x, y = None))]
    fn __call__(&self, x: f64, y: Option<f64>) -> PyResult<f64> {
        match (self.0.x.is_empty(), self.0.y.is_empty(), y) {
            (false, true, None) => Ok(self.0.at(x)),
            (false, false, Some(y)) => Ok(self.0.at_xy(x, y)),
            _ => Err(PyTypeError::new_err(
                "a curve takes `x`, a map takes `x` and `y`, and an array has only `values`",
            )),
        }
    }

    /// A controller's class is pickled for its workers.
    fn __getnewargs__(&self) -> (Values, Axis, Axis, f64, f64, String) {
        let interface::Table {
            min,
            max,
            description,
            ..
        } = &self.0;
        (
            self.values(),
            self.x(),
            self.y(),
            *min,
            *max,
            description.clone(),
        )
    }
}
