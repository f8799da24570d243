//! Lost, late, repeated, garbled and foreign frames, and ECUs that fail.

use std::net::UdpSocket;
use std::time::Duration;

use brakebench_interface::{Sensed, abi};
use brakebench_link::{Connection, Waiting};
use brakebench_sim::ecu::setup_of;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::relay::{ANSWER, DESCRIBE, Frame, HEAD_BYTES, Relay, STEP};
use super::{Host, desk_with, results, same_as_library, traced_rows};
use crate::support::{Desk, ON_OFF_ABS, scenario};
use crate::{Source, shell, stepping};

/// The number of a run's tick 0, after RESTART, a WRITE of the vehicle and of the calibration, and START.
const FIRST_STEP: u32 = 5;

/// What `words` print when they end with exit code 3, with little patience for a silent ECU.
fn impatient(desk: &Desk, words: &str) -> String {
    shell(desk, 3, &format!("BRAKEBENCH_HANG_S=2 brakebench {words}"))
}

#[test]
fn a_line_that_loses_repeats_delays_and_garbles_frames_changes_no_bit() {
    let desk = desk_with(ON_OFF_ABS);
    let host = Host::udp(&desk);
    let (mut count, mut held) = (0, [Vec::new(), Vec::new()]);
    let relay = Relay::new(&host, move |frame, _| {
        let (mut wire, held) = (frame.wire(), &mut held[usize::from(frame.kind() >= ANSWER)]);
        count += 1;
        match count % 61 {
            3 => vec![],
            11 => vec![wire.clone(), wire],
            20 => {
                *held = wire.clone();
                vec![wire]
            }
            30 => vec![held.clone(), wire],
            40 => {
                wire[7] ^= 0x10;
                vec![wire]
            }
            50 => vec![vec![0x55; 1400], vec![0x55; 1400], wire],
            55 => Vec::from_iter(wire.chunks(5).map(Vec::from)),
            _ => vec![wire],
        }
    });
    let link = &same_as_library(&desk, "run stop.toml", &relay.address)[0]["link"];
    assert_eq!(link["ticks"], traced_rows(&desk));
    for counted in ["repeated_requests", "garbled_frames", "ignored_frames"] {
        assert!(link[counted].as_u64().unwrap() > 0, "{link}");
    }
}

#[test]
fn frames_from_another_sender_or_session_are_ignored() {
    let desk = desk_with(ON_OFF_ABS);
    let (host, stranger) = (Host::udp(&desk), UdpSocket::bind("127.0.0.1:0").unwrap());
    let relay = Relay::new(&host, move |frame, to| {
        if frame.kind() & !ANSWER != STEP {
            return vec![frame.wire()];
        }
        let refusal = frame.with(0, |_| 0xff);
        let forged = match frame.kind() {
            STEP => frame.clone(),
            _ => {
                stranger.send_to(&refusal.wire(), to).unwrap();
                refusal
            }
        };
        vec![forged.with(4, |session| !session).wire(), frame.wire()]
    });
    let link = &same_as_library(&desk, "run stop.toml", &relay.address)[0]["link"];
    assert!(link["ignored_frames"].as_u64() >= link["ticks"].as_u64());
}

/// Runs the stop at two seeds. In tick 100 of the first, `spoil` gives what the bench gets for an answer.
fn spoilt_in_tick_100(spoil: fn(&Frame) -> Vec<Vec<u8>>, cause: &str) {
    let desk = desk_with(ON_OFF_ABS);
    let (host, mut first_session) = (Host::udp(&desk), None);
    let relay = Relay::new(&host, move |frame, _| {
        let is_spoilt = (frame.kind(), frame.number()) == (ANSWER | STEP, FIRST_STEP + 100)
            && frame.session() == *first_session.get_or_insert(frame.session());
        match is_spoilt {
            true => spoil(&frame),
            false => vec![frame.wire()],
        }
    });
    impatient(
        &desk,
        &format!("run stop.toml --seeds 2 --controller {}", relay.address),
    );
    let result = &desk.results()[0];
    let told = result["cause"].as_str().unwrap();
    assert!(
        told.contains(cause) && told.ends_with("at 0.5 s (tick 100)"),
        "{told}"
    );
    assert_eq!(traced_rows(&desk), 100);
    assert_eq!(result["checks"][0]["status"], "not-judged");
    // The second seed went on to its end.
    assert!(result["link"]["ticks"].as_u64().unwrap() > 400);
}

#[test]
fn a_silent_ecu_is_an_error_with_the_trace_so_far() {
    spoilt_in_tick_100(|_| vec![], "did not answer within 2 s: it sent nothing");
}

#[test]
fn a_garbled_ecu_is_an_error_with_the_trace_so_far() {
    spoilt_in_tick_100(|_| vec![b"Hard fault\r\n\0".to_vec()], "garbled frames");
}

#[test]
fn an_answer_of_the_wrong_size_is_an_error_with_the_trace_so_far() {
    spoilt_in_tick_100(
        |frame| vec![Frame(frame.0[..HEAD_BYTES + 3].into()).wire()],
        "the wrong form",
    );
}

#[test]
fn an_ecu_that_resets_in_one_seed_leaves_that_seed_s_trace_and_serves_the_next() {
    let watchdog = r#"if (ticks == 0) { FILE *f = fopen("runs", "a"); fputc('x', f); run = ftell(f); fclose(f); }
        if (run == 2 && ticks == 70) brakebench_link_restart()"#;
    let desk = Desk::new();
    let watchdog = watchdog.replace("runs", desk.path("runs").to_str().unwrap());
    let globals = "static long run; __attribute__((weak)) void brakebench_link_restart(void);";
    let built = desk_with(
        &Source {
            globals,
            ..stepping(&watchdog)
        }
        .text(),
    );
    let host = Host::start(&built, "serial");
    let result = &results(&built, 3, "run stop.toml --seeds 3", &host.address)[0];
    let cause = result["cause"].as_str().unwrap();
    assert!(
        cause.contains("has restarted by itself") && cause.ends_with("(tick 70)"),
        "{cause}"
    );
    assert_eq!(traced_rows(&built), 70);
    assert_eq!(desk.read("runs"), "xxx");
}

#[test]
fn a_campaign_whose_ecu_is_lost_gives_no_finding() {
    let desk = desk_with(ON_OFF_ABS);
    let host = Host::udp(&desk);
    for (words, cause) in [
        (
            "margin stop.toml --key actuator.delay_ms --to 20 --seeds 1",
            "firmware has changed",
        ),
        (
            "search stop.toml --vary road.mu=0.8..1 --runs 4",
            "firmware has changed",
        ),
        ("sweep stop.toml --runs 4", "is lost"),
    ] {
        let mut first_session = None;
        let relay = Relay::new(&host, move |frame, _| {
            let restarts = frame
                .session()
                .wrapping_sub(*first_session.get_or_insert(frame.session()));
            match frame.kind() == ANSWER | 1 && restarts > 1 {
                true => vec![frame.with(HEAD_BYTES + 4, |build| !build).wire()],
                false => vec![frame.wire()],
            }
        });
        desk.expect(3, &format!("{words} --controller {}", relay.address))
            .says(&[cause]);
        assert!(!desk.path("brakebench-out/summary.json").exists());
    }
}

#[test]
fn a_campaign_blames_no_controller_for_one_run_that_the_link_broke_off() {
    let desk = desk_with(ON_OFF_ABS);
    let host = Host::udp(&desk);
    for words in [
        "margin stop.toml --key actuator.delay_ms --to 6 --seeds 1",
        "search stop.toml --vary road.mu=0.8..1 --runs 2",
    ] {
        let mut is_first = true;
        let relay = Relay::new(&host, move |frame, _| {
            match frame.kind() == ANSWER | STEP && std::mem::take(&mut is_first) {
                true => vec![Frame(frame.0[..HEAD_BYTES + 3].into()).wire()],
                false => vec![frame.wire()],
            }
        });
        desk.expect(3, &format!("{words} --controller {}", relay.address))
            .says(&["the link to the ECU broke", "the wrong form"]);
    }
}

#[test]
fn an_ecu_that_never_answers_leaves_the_results_folder_alone() {
    let (desk, mute) = (Desk::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let words = format!(
        "BRAKEBENCH_HANG_S=0.2 brakebench run abs/dry-100 --controller udp:{}",
        mute.local_addr().unwrap()
    );
    assert!(shell(&desk, 3, &words).contains("did not answer within 0.2 s: it sent nothing"));
    assert!(!desk.path("brakebench-out").exists());
}

#[test]
fn what_an_ecu_says_stays_text_and_its_limits_are_named() {
    let source = Source {
        describe: r#"d.name = "<b>&\x1b[2J\n\xff""#,
        init: r#"return "<script>\x1b[31m\n]]>""#,
        ..Source::default()
    };
    let desk = desk_with(&source.text());
    let host = Host::udp(&desk);
    let printed = desk.expect(3, &format!("run stop.toml --controller {}", host.address));
    printed.says(&["the controller did not start: <script>\u{fffd}[31m ]]>"]);
    printed.never_says(&["\x1b"]);
    for file in ["stop/report.svg", "junit.xml"] {
        let text = desk.read(&format!("brakebench-out/{file}"));
        let document = roxmltree::Document::parse(&text).unwrap();
        assert!(
            !document
                .descendants()
                .any(|node| node.has_tag_name("script") || node.has_tag_name("b"))
        );
    }

    for (describe, cause) in [
        ("d.nvm_size = 2000", "raise BRAKEBENCH_LINK_NVM_BYTES"),
        ("d.period_us = 5001", "a multiple of 50"),
    ] {
        let desk = desk_with(
            &Source {
                describe,
                ..Source::default()
            }
            .text(),
        );
        let host = Host::udp(&desk);
        desk.expect(2, &format!("run stop.toml --controller {}", host.address))
            .says(&[cause]);
    }
}

/// Changes, cuts or lengthens the payload of `frame`.
fn mutated(frame: &Frame, random: &mut TestRng) -> Frame {
    let mut bytes = frame.0.clone();
    let place = HEAD_BYTES + random.next_u32() as usize % (bytes.len() - HEAD_BYTES + 1);
    match random.next_u32() % 4 {
        0 => bytes.truncate(place),
        1 => bytes.extend((0..place % 40).map(|_| random.next_u32() as u8)),
        _ => bytes
            .iter_mut()
            .skip(place)
            .take(2)
            .for_each(|byte| *byte = random.next_u32() as u8),
    }
    Frame(bytes)
}

#[test]
fn neither_side_is_upset_by_random_payloads_under_a_right_checksum() {
    let source = Source {
        describe: "d.nvm_size = 300",
        ..stepping("signals[1] = in->ax_mps2")
    };
    let desk = desk_with(&source.text());
    let (host, mut seed) = (Host::udp(&desk), [0; 32]);
    // The same frame is changed in the same way, however often it is repeated.
    let mut first_session = None;
    let relay = Relay::new(&host, move |frame, _| {
        if frame.kind() == DESCRIBE && frame.number() == 2 && first_session != Some(frame.session())
        {
            (first_session, seed[0]) = (Some(frame.session()), seed[0] + 1);
        }
        (seed[1], seed[2]) = (frame.kind(), frame.number() as u8);
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
        match frame.number() > 1 && random.next_u32().is_multiple_of(4) {
            true => vec![mutated(&frame, &mut random).wire()],
            false => vec![frame.wire()],
        }
    });
    let (patience, heed) = (Duration::from_secs(20), || {});
    let (scenario, mut steps) = (scenario(""), Vec::<Option<abi::Outputs>>::new());
    for _ in 0..60 {
        let Ok(mut ecu) =
            Connection::open(&relay.address.parse().unwrap(), Waiting { patience, heed })
        else {
            continue;
        };
        _ = ecu.start(&setup_of(&scenario));
        steps.extend((0..40).map(|_| ecu.step(&Sensed::default(), &mut [0.0; 128]).ok()));
        _ = ecu.stop();
    }
    assert!(steps.iter().flatten().count() > 100 && steps.iter().any(Option::is_none));
    same_as_library(&desk, "run stop.toml", &host.address);
}
