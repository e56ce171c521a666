//! An ICC profile, version 4, that says that a file's pixels are sRGB.

/// The white of the profile connection space.
const D50: [f64; 3] = [0.9642, 1.0, 0.8249];
/// Bradford's adaptation from D65 to that, row by row.
const ADAPTATION: [f64; 9] =
    [1.04788, 0.02292, -0.05022, 0.02959, 0.99048, -0.01708, -0.00925, 0.01507, 0.75168];
/// The XYZ of red, green and blue, once adapted.
const PRIMARIES: [[f64; 3]; 3] =
    [[0.43604, 0.22248, 0.01392], [0.38511, 0.71690, 0.09707], [0.14305, 0.06062, 0.71391]];
/// g, a, b, c and d in: (ax + b)^g from x = d on, and cx below.
const CURVE: [f64; 5] = [2.4, 1.0 / 1.055, 0.055 / 1.055, 1.0 / 12.92, 0.04045];

const HEADER_LENGTH: usize = 128;

pub(super) fn srgb_profile() -> Vec<u8> {
    let curve = || element(b"para", &[vec![0, 3, 0, 0], fixed(&CURVE)].concat());
    let tags = [
        (b"desc", text("sRGB")),
        (b"cprt", text("No copyright")),
        (b"wtpt", element(b"XYZ ", &fixed(&D50))),
        (b"chad", element(b"sf32", &fixed(&ADAPTATION))),
        (b"rXYZ", element(b"XYZ ", &fixed(&PRIMARIES[0]))),
        (b"gXYZ", element(b"XYZ ", &fixed(&PRIMARIES[1]))),
        (b"bXYZ", element(b"XYZ ", &fixed(&PRIMARIES[2]))),
        (b"rTRC", curve()),
        (b"gTRC", curve()),
        (b"bTRC", curve()),
    ];
    let start = HEADER_LENGTH + 4 + 12 * tags.len();
    let (mut table, mut elements) = (word(tags.len()).to_vec(), Vec::new());
    for (name, element) in tags {
        table.extend([*name, word(start + elements.len()), word(element.len())].as_flattened());
        elements.extend(element);
    }
    let mut header = vec![0; HEADER_LENGTH];
    let date = [2026u16, 1, 1].map(u16::to_be_bytes);
    for (offset, field) in [
        (0, &word(start + elements.len())[..]),
        (8, b"\x04\x20\0\0mntrRGB XYZ "),
        (24, date.as_flattened()),
        (36, b"acsp"),
        (68, &fixed(&D50)),
    ] {
        header[offset..][..field.len()].copy_from_slice(field);
    }
    [header, table, elements].concat()
}

fn word(value: usize) -> [u8; 4] {
    (value as u32).to_be_bytes()
}

/// With 16 bits after the point.
fn fixed(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| ((value * 65536.0).round() as i32).to_be_bytes()).collect()
}

fn element(kind: &[u8; 4], contents: &[u8]) -> Vec<u8> {
    [kind, &[0; 4], contents].concat()
}

/// One record of UTF-16. An even number of letters keeps the next element aligned.
fn text(words: &str) -> Vec<u8> {
    let letters: Vec<u8> = words.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let record = [word(1), word(12), *b"enUS", word(letters.len()), word(28)];
    element(b"mluc", &[record.as_flattened(), &letters].concat())
}
