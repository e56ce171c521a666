use std::f32::consts::PI;
use std::io;

use super::light_profile_from_bytes;
use crate::scene::LightProfile;

/// Its multiplier and ballast factor double the values.
fn file(photometry: u32, vertical: &str, horizontal: &str, values: &str) -> String {
    let [rows, planes] = [vertical, horizontal].map(|angles| angles.split(' ').count());
    format!(
        "IESNA:LM-63-2002\n[MANUFAC] Café, 30° tilt=none\nTILT=NONE\n\
         1 1000 2.5 {rows} {planes} {photometry} 2 0.1 0.1 0\n0.8 1.5 20\n{vertical}\n{horizontal}\n{values}\n"
    )
}

fn downlight() -> String {
    file(1, "0 22.5 90", "0 90", "100 50.5 10\n100 20 0")
}

fn read(bytes: impl AsRef<[u8]>) -> crate::Result<LightProfile> {
    let beside = |name: &str| match name {
        "lamp.tlt" => Ok(b"1\n2\n0 90\n1 0.5\n".into()),
        _ => Err(io::ErrorKind::NotFound.into()),
    };
    light_profile_from_bytes("a.ies", bytes.as_ref(), &beside)
}

#[test]
fn each_symmetry_fills_the_circle() {
    for (horizontal, values, expected) in [
        ("0", "1 1", [1.0; 4]),
        ("0 90", "1 1 3 3", [1.0, 3.0, 1.0, 3.0]),
        ("0 90 180", "1 1 3 3 5 5", [1.0, 3.0, 5.0, 3.0]),
        ("90 180 270", "1 1 3 3 5 5", [3.0, 1.0, 3.0, 5.0]),
        ("270 0 90", "1 1 3 3 5 5", [3.0, 5.0, 3.0, 1.0]),
        ("0 90 180 270", "1 1 3 3 5 5 7 7", [1.0, 3.0, 5.0, 7.0]),
        ("0 90 180 270 360", "1 1 3 3 5 5 7 7 1 1", [1.0, 3.0, 5.0, 7.0]),
    ] {
        let profile = read(file(1, "0 90", horizontal, values)).unwrap();
        let at = |azimuth| profile.at(45.0, azimuth) / 2.0;
        assert_eq!([0.0, 90.0, 180.0, 270.0].map(at), expected, "{horizontal}");
        assert_eq!(at(315.0), (expected[3] + expected[0]) / 2.0, "{horizontal}");
        assert_eq!(profile.at(90.5, 0.0), 0.0);
        let mean = expected.iter().sum::<f32>() / 4.0;
        assert!((profile.flux() / (2.0 * mean * 2.0 * PI) - 1.0).abs() < 1e-5);
    }
    let uplight = read(file(1, "90 180", "0", "1 3")).unwrap();
    assert_eq!([89.0, 135.0, 180.0].map(|polar| uplight.at(polar, 0.0)), [0.0, 4.0, 6.0]);
}

#[test]
fn floodlights_have_their_beams_along_the_axis() {
    for photometry in [2, 3] {
        let profile = read(file(photometry, "-40 0 40", "0 60", "1 10 4 0 6 0")).unwrap();
        let found =
            [(0.0, 0.0), (40.0, 90.0), (40.0, 270.0), (30.0, 0.0), (30.0, 180.0), (70.0, 0.0)];
        for ((polar, azimuth), value) in found.into_iter().zip([20.0, 8.0, 2.0, 16.0, 16.0, 0.0]) {
            assert!((profile.at(polar, azimuth) - value).abs() < 1e-2, "{polar} {azimuth}");
        }
    }
}

#[test]
fn factors_and_tilts_multiply_the_values() {
    assert_eq!(read(downlight()).unwrap().peak(), 200.0);
    assert_eq!(read(downlight().replace("IESNA:LM-63-2002", "IESNA91")).unwrap().peak(), 300.0);
    for tilt in ["TILT=INCLUDE\n1\n2\n0 90\n1 0.5", "TILT = lamp.tlt"] {
        let profile = read(downlight().replace("TILT=NONE", tilt)).unwrap();
        assert_eq!([0.0, 45.0, 170.0].map(|tilt| profile.tilt_factor(tilt)), [1.0, 0.75, 0.5]);
    }
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let clean = downlight();
    let (head, numbers) = clean.split_at(clean.find("1 1000").unwrap());
    let with = |from, to| format!("{head}{}", numbers.replace(from, to));
    let texts = [
        with(" ", ","),
        with(" ", ", "),
        with(" ", "\t"),
        with(" ", "\n\n"),
        with("\n", " "),
        with(".", ","),
        clean.replace('\n', "\r"),
        format!("\u{feff}{}\x1a", clean.replace('\n', "\r\n")),
        format!("{clean}END\n"),
    ];
    let wide = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = clean.chars().map(|letter| letter as u8).collect();
    for bytes in texts.map(Vec::from).into_iter().chain([wide, latin]) {
        assert_eq!(read(bytes).unwrap(), read(&clean).unwrap());
    }
}

#[test]
fn a_broken_file_gets_its_name_and_the_cause() {
    for (from, to, cause) in [
        ("TILT=NONE", "", "no line that begins with TILT="),
        ("TILT=NONE", "TILT=gone.tlt", "cannot read 'gone.tlt'"),
        ("100 20 0", "100", "ends after 4 of its 6 candela values"),
        ("50.5", "5O.5", "line 8, in the candela values: '5O.5' is not a number"),
        ("50.5", "nan", "is not finite"),
        ("22.5", "95", "90 follows 95"),
        ("2.5 3 2", "2.5 -3 2", "-3 is not a number of vertical angles"),
        ("2.5 3 2", "2.5 1000000 1000000", "past the limit"),
        ("2.5 3 2 1", "2.5 3 2 7", "photometric type is 7"),
        ("1000 2.5", "1000 0", "multiplier is 0"),
        ("100 50.5 10\n100 20", "0 0 0 0 0", "no light"),
    ] {
        let error = read(downlight().replace(from, to)).unwrap_err().to_string();
        assert!(error.contains("a.ies") && error.contains(cause), "{error}");
    }
    let clean = downlight().replace("TILT=NONE", "TILT=INCLUDE\n1 2 0 90 1 1");
    assert!((0..clean.len() - 1).all(|end| read(&clean.as_bytes()[..end]).is_err()));
}
