//! The three structures of `brakebench.h` that follow from the tables of ports.
//! `UPDATE_EXPECT=1 cargo test` writes them again.

use std::fmt::Write;

use brakebench_interface::abi::{HEADER, Inputs, Outputs, Vehicle};
use brakebench_interface::ports::{COMMAND_PORTS, Element, Field, SENSOR_PORTS, VEHICLE_FIELDS};

/// The fields, and the padding that makes them `size` bytes.
fn declarations(fields: &[Field], size: usize) -> String {
    let (mut text, mut paddings) = (String::new(), 0);
    for (index, field) in fields.iter().enumerate() {
        let (c_type, bytes) = match field.element {
            Element::Real => ("double", 8),
            Element::Unsigned => ("uint32_t", 4),
            Element::Signed => ("int32_t", 4),
            Element::Flag => ("uint8_t", 1),
        };
        let declaration = match field.count {
            1 => format!("{c_type} {};", field.name),
            count => format!("{c_type} {}[{count}];", field.name),
        };
        writeln!(text, "    {declaration:<30} /* {} */", field.meaning).unwrap();
        let next = fields.get(index + 1).map_or(size, |next| next.offset);
        let padding = next - field.offset - bytes * field.count;
        if padding > 0 {
            paddings += 1;
            let number = Some(paddings.to_string()).filter(|_| paddings > 1);
            writeln!(
                text,
                "    uint8_t reserved{}[{padding}];",
                number.unwrap_or_default()
            )
            .unwrap();
        }
    }
    text
}

#[test]
fn the_header_declares_every_port() {
    let inputs = Vec::from_iter(SENSOR_PORTS.iter().map(|port| port.field));
    let outputs = Vec::from_iter(COMMAND_PORTS.iter().map(|port| port.field));
    let mut header = HEADER.to_owned();
    for (name, fields, size) in [
        ("brakebench_inputs", &inputs[..], size_of::<Inputs>()),
        ("brakebench_outputs", &outputs, size_of::<Outputs>()),
        ("brakebench_vehicle", VEHICLE_FIELDS, size_of::<Vehicle>()),
    ] {
        let end = header.find(&format!("}} {name};")).unwrap();
        let start = header[..end].rfind("{\n").unwrap() + 2;
        header.replace_range(start..end, &declarations(fields, size));
    }
    expect_test::expect_file!["../brakebench.h"].assert_eq(&header);
}

/// A library that was built with the first header must find everything where it was.
#[test]
fn the_structures_grow_only_at_their_ends() {
    let offset = |name| {
        let sensors = SENSOR_PORTS.iter().map(|port| &port.field);
        let commands = COMMAND_PORTS.iter().map(|port| &port.field);
        let mut fields = sensors.chain(commands).chain(VEHICLE_FIELDS);
        fields.find(|field| field.name == name).unwrap().offset
    };
    let last_of_version_1 = ["shifting", "pressure_bar", "electric_motors"];
    assert_eq!(last_of_version_1.map(offset), [200, 136, 168]);
}

#[test]
fn no_two_sensors_share_a_place_in_the_trace() {
    let mut ranks = Vec::from_iter(SENSOR_PORTS.iter().map(|port| port.rank));
    ranks.sort_unstable();
    assert_eq!(ranks, Vec::from_iter(0..SENSOR_PORTS.len()));
}
