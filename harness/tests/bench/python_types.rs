//! The classes of the Python package's type stub that follow from the tables of ports.
//! `UPDATE_EXPECT=1 cargo test` writes them again.

use brakebench_interface::ports::{Element, Field, SENSOR_PORTS, VEHICLE_FIELDS};

fn property(field: &Field) -> String {
    let element = match field.element {
        Element::Real => "float",
        Element::Unsigned | Element::Signed => "int",
        Element::Flag => "bool",
    };
    let shown = match field.count {
        1 => element.into(),
        count => format!("tuple[{}]", vec![element; count].join(", ")),
    };
    format!(
        "    @property\n    def {}(self) -> {shown}: ...\n",
        field.name
    )
}

#[test]
fn the_stub_declares_every_sensor_signal_and_vehicle_field() {
    let file = expect_test::expect_file!["../../../bindings/python/python/brakebench/_core.pyi"];
    let inputs = Vec::from_iter(SENSOR_PORTS.iter().map(|port| port.field));
    let mut stub = file.data();
    for (class, fields) in [("Inputs", &inputs[..]), ("Vehicle", VEHICLE_FIELDS)] {
        let heading = format!("class {class}:\n");
        let start = stub.find(&heading).unwrap() + heading.len();
        let end = start + stub[start..].find("\n\n").unwrap() + 1;
        stub.replace_range(start..end, &String::from_iter(fields.iter().map(property)));
    }
    file.assert_eq(&stub);
}
