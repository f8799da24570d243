//! A project's list of requirements.

use serde_json::{Value, json};

use crate::matrix::{RUN, SLIDE};
use crate::support::*;

fn project(requirements: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "brakebench.toml",
        format!("targets = 's'\nrequirements = {requirements}"),
    )
    .write("s/slide.toml", SLIDE);
    desk
}

fn listed(desk: &Desk) -> Value {
    let summary: Value = serde_json::from_str(&desk.read("brakebench-out/summary.json")).unwrap();
    summary["requirements"].clone()
}

#[test]
fn every_report_shows_the_requirements_without_a_test() {
    let desk = project("'r.csv'");
    desk.write("r.csv", "id,text\nR-1,Stops\nR-2,Tips\nR-3,<b>Steers</b>\n")
        .write(
            "s/tall.toml",
            format!("vehicle_needs = 'tall'\n{}", SLIDE.replace("R-1", "R-2")),
        )
        .write("s/other.toml", SLIDE.replace("R-1", "R3"));
    desk.expect(0, RUN)
        .says(&["2 of the project's 3 requirements were not tested: R-2, R-3"]);
    assert_eq!(
        listed(&desk),
        json!([
            { "id": "R-1", "text": "Stops", "status": "pass" },
            { "id": "R-2", "text": "Tips", "status": "not-tested" },
            { "id": "R-3", "text": "<b>Steers</b>", "status": "no-test" },
        ])
    );
    let index = desk.read("brakebench-out/index.html");
    let table = index.split(">Requirements</h2>").nth(1).unwrap();
    let table = table.split("</table>").next().unwrap();
    let row = |id: &str| {
        table
            .split("<tr>")
            .find(|row| row.contains(&format!("<b>{id}</b>")))
            .unwrap()
    };
    assert!(row("R-3").contains(">no test<") && !row("R-3").contains("<b>Steers"));
    assert!(row("R-1").contains("Stops") && !row("R-1").contains("Not in the project"));
    assert!(row("R3").contains("Not in the project"));
    let junit = desk.read("brakebench-out/junit.xml");
    let suite = junit.split("<testsuite ").last().unwrap();
    assert!(
        suite.contains(r#"tests="1" skipped="1""#) && suite.contains(r#"group="R-3""#),
        "{suite}"
    );

    // One failing variant fails the requirement, and another car tests one more.
    desk.expect(
        1,
        &format!("{RUN} --vehicle van --matrix road.mu=1,0.3 --exclude 'tall/*0.3'"),
    );
    let statuses = [0, 1, 2].map(|row| listed(&desk)[row]["status"].clone());
    assert_eq!(statuses, ["fail", "pass", "no-test"]);
}

#[test]
fn the_list_is_read_as_people_save_it() {
    let text = "Stop, \"für\" 5; 6";
    let quoted = "\"Stop, \"\"für\"\" 5; 6\"";
    let utf16 = format!("\u{FEFF}ID\tText\r\nR-1\t{text}\r\n#12\t\r\n");
    let desk = project("'r.csv'");
    for file in [
        format!("id,text\nR-1,{quoted}\n#12").into_bytes(),
        format!("\u{FEFF}sep=;\r\nRequirement list;;\r\n;;\r\nState;Req-ID;Title;\r\nnew; R-1 ;{quoted};\r\n;;\r\nold;#12;;\r\n").into(),
        format!("# Of 3 May\nRequirement,Wortlaut\n# Stops\n---,---\nR-1,{}\nR-1,{quoted}\n#12,\n", quoted.replace(' ', "\n")).into(),
        format!("No.,Req. ID,Requirement\n1,R-1,{quoted}\n2,#12,\n").into(),
        b"Issue key;Issue id;Summary\nR-1;7;\"Stop, \"\"f\xFCr\"\" 5; 6\"\n#12;8;\n".into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        desk.write("r.csv", &file).expect(0, RUN);
        let expected = json!([
            { "id": "R-1", "text": text, "status": "pass" },
            { "id": "#12", "text": "", "status": "no-test" },
        ]);
        assert_eq!(listed(&desk), expected, "{}", String::from_utf8_lossy(&file));
    }
    let desk = project("{ file = 'r.csv', id_column = 'Kennung', text_column = 'Wortlaut' }");
    desk.write("r.csv", "ID;Wortlaut;Kennung;Text\n1;Hält;R-1;x")
        .expect(0, RUN);
    assert_eq!(
        listed(&desk),
        json!([{ "id": "R-1", "text": "Hält", "status": "pass" }])
    );
}

#[test]
fn a_list_from_which_a_requirement_could_vanish_is_refused() {
    let desk = project("'r.csv'");
    desk.expect(2, RUN)
        .says(&["brakebench.toml:2", "r.csv: cannot be read"]);
    let many = String::from_iter((0..=50_000).map(|number| format!("{number}\n")));
    for (file, place, cause) in [
        ("R-1,Stops\nR-2,Steers\n", "r.csv:", "id_column"),
        ("Spec ID,Requirement\nR-1,Stops\n", "r.csv:1", "id_column"),
        ("id,text\n", "r.csv:1", "no requirements"),
        (
            "id,text\nR-1,\"Stops\nR-2,Steers\n",
            "r.csv:2",
            "never closed",
        ),
        ("id,text\nR-1,Stops\n\n,Steers\n", "r.csv:4", "has no id"),
        (
            "id,text\nR-1,Stops\nR-1,Steers\n",
            "r.csv:3",
            "another text at r.csv:2",
        ),
        ("text,id\nStops, soon,R-1\n", "r.csv:2", "in double quotes"),
        (&format!("id\n{many}"), "r.csv:50002", "at most 50000"),
    ] {
        desk.write("r.csv", file)
            .expect(2, RUN)
            .says(&[place, cause]);
    }
    assert!(!desk.path("brakebench-out").exists());
    for (key, cause) in [
        ("{ id_column = 'id' }", "needs a `file`"),
        ("{ file = 'r.csv', id_column = 'Nr' }", "column `Nr`"),
        (
            "{ file = 'r.csv', text_column = 'txt' }",
            "did you mean `text`",
        ),
    ] {
        project(key)
            .write("r.csv", "id,text\nR-1,a")
            .expect(2, RUN)
            .says(&[cause]);
    }
}
