//! Links the image for the board.

fn main() {
    println!("cargo::rerun-if-changed=memory.x");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "none") {
        println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
        println!("cargo::rustc-link-arg-examples=-Tlink.x");
    }
    #[cfg(feature = "serial")]
    serial::build();
}

#[cfg(feature = "serial")]
mod serial {
    use std::env::var;
    use std::path::PathBuf;
    use std::process::Command;

    use brakebench_interface::ports::{
        COMMAND_PORTS, Element, Field, SENSOR_PORTS, VEHICLE_FIELDS,
    };

    const HEADERS: &str = "../../harness/interface";
    const LINK: &str = "../../harness/link/ecu";

    /// Compiles the link as a user would, and declares the structures that it passes.
    pub fn build() {
        println!("cargo::rerun-if-changed={LINK}");
        println!("cargo::rerun-if-env-changed=CLANG");
        let out = PathBuf::from(var("OUT_DIR").expect("Cargo sets it"));
        let object = out.join("brakebench_link.o");
        let status = Command::new(var("CLANG").unwrap_or("clang".into()))
            .arg(format!(
                "--target={}",
                var("TARGET").expect("Cargo sets it")
            ))
            .args("-std=c99 -ffreestanding -pedantic -Wall -Wextra -Werror -O2 -c".split(' '))
            .args(["-I", HEADERS, &format!("{LINK}/brakebench_link.c"), "-o"])
            .arg(&object)
            .status();
        assert!(
            status
                .expect("clang is installed, or CLANG names it")
                .success()
        );
        println!("cargo::rustc-link-arg-examples={}", object.display());

        let structures = [
            structure("Inputs", SENSOR_PORTS.iter().map(|port| port.field)),
            structure("Outputs", COMMAND_PORTS.iter().map(|port| port.field)),
            structure("Vehicle", VEHICLE_FIELDS.iter().copied()),
        ];
        std::fs::write(out.join("ports.rs"), structures.concat()).expect("the folder is ours");
    }

    /// The interface's own crate needs `std`, so the firmware gets its structures from its tables.
    fn structure(name: &str, fields: impl Iterator<Item = Field>) -> String {
        let (mut declared, mut checks) = (String::new(), String::new());
        for Field {
            name: field,
            element,
            count,
            offset,
            ..
        } in fields
        {
            let element = match element {
                Element::Real => "f64",
                Element::Unsigned => "u32",
                Element::Signed => "i32",
                Element::Flag => "u8",
            };
            declared += &match count {
                1 => format!("pub {field}: {element},\n"),
                _ => format!("pub {field}: [{element}; {count}],\n"),
            };
            checks += &format!("assert!(core::mem::offset_of!({name}, {field}) == {offset});\n");
        }
        format!("#[repr(C)]\npub struct {name} {{\n{declared}}}\nconst _: () = {{\n{checks}}};\n")
    }
}
