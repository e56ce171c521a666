//! A small file of each format, and ways to look at what is imported.

use rayfront::glam::Vec3;
use rayfront::import::{self, Imported, Options};
use rayfront::{Material, Part, Result, TextureSlot};

pub const SQUARE_OBJ: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";

pub const SQUARE_PLY: &str = "ply
format ascii 1.0
comment café
element vertex 4
property float x
property float y
property double z
property float s
property float t
property uchar red
property uchar green
property uchar blue
element face 1
property list uchar int vertex_indices
end_header
-1 -1 0 0 0 255 128 0
1 -1 0 1 0 255 128 0
1 1 0 1 1 255 128 0
-1 1 0 0 1 255 128 0
4 0 1 2 3
";

pub const TWO_SOLIDS_STL: &str = "solid first vertex
facet normal 0 0 1
outer loop
vertex -1 -1 0
vertex 1 -1 0
vertex 1 1 0
endloop
endfacet
endsolid first vertex
solid
facet normal 0 0 1 outer loop vertex -1 -1 0 vertex 1e0 1.0 0 vertex -1 +1 0 endloop endfacet
endsolid
";

/// [`SQUARE_PLY`], with its comment in Latin-1.
pub fn binary_ply(big_endian: bool) -> Vec<u8> {
    let format = if big_endian { "binary_big_endian" } else { "binary_little_endian" };
    let header = SQUARE_PLY[..SQUARE_PLY.find("-1").unwrap()].replace("ascii", format);
    let mut bytes: Vec<u8> = header.chars().map(|latin| latin as u8).collect();
    let mut write = |little: &[u8]| match big_endian {
        true => bytes.extend(little.iter().rev()),
        false => bytes.extend(little),
    };
    for [s, t] in [[0f32, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]] {
        [s, t].iter().for_each(|unit| write(&(2.0 * unit - 1.0).to_le_bytes()));
        write(&0f64.to_le_bytes());
        [s, t].iter().for_each(|unit| write(&unit.to_le_bytes()));
        [255, 128, 0].iter().for_each(|&byte| write(&[byte]));
    }
    write(&[4]);
    (0..4i32).for_each(|index| write(&index.to_le_bytes()));
    bytes
}

/// [`TWO_SOLIDS_STL`], under a header that begins as text does.
pub fn binary_stl() -> Vec<u8> {
    let facet = |corners: [f32; 9]| [&[0; 12], bytemuck::cast_slice(&corners), &[0; 2]].concat();
    let first = facet([-1., -1., 0., 1., -1., 0., 1., 1., 0.]);
    let second = facet([-1., -1., 0., 1., 1., 0., -1., 1., 0.]);
    [format!("{:80}", "solid facet").into(), vec![2, 0, 0, 0], first, second].concat()
}

pub fn png(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let (height, mut bytes) = (pixels.len() as u32 / width, std::io::Cursor::new(Vec::new()));
    let picture = image::RgbaImage::from_raw(width, height, pixels.concat()).unwrap();
    picture.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn open(name: &str, bytes: impl AsRef<[u8]>) -> Result<Imported> {
    open_with(name, bytes, &[])
}

pub fn open_with(
    name: &str,
    bytes: impl AsRef<[u8]>,
    files: &[(&str, Vec<u8>)],
) -> Result<Imported> {
    let beside = |path: &str| {
        let found = files.iter().find(|file| file.0 == path);
        found.map(|file| file.1.clone()).ok_or(std::io::ErrorKind::NotFound.into())
    };
    import::from_bytes(name, bytes.as_ref(), &beside, &Options::default())
}

pub fn part(imported: &Imported) -> &Part {
    &imported.scene.meshes().next().unwrap().1.parts()[0]
}

pub fn material(imported: &Imported) -> &Material {
    imported.scene.materials().next().unwrap().1
}

/// The pixels in a slot of the first material.
pub fn texels(imported: &Imported, slot: TextureSlot) -> &[[u8; 4]] {
    let index = material(imported).textures[&slot].bitmap.index();
    imported.scene.bitmaps().nth(index).unwrap().1.pixels()
}

/// Each triangle's normal, as long as its area.
pub fn area_normals(imported: &Imported) -> Vec<Vec3> {
    let Part { positions, triangles, .. } = part(imported);
    let corners = triangles.iter().map(|triangle| triangle.map(|index| positions[index as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a) / 2.0).collect()
}

/// There is one warning for each phrase, in this order.
#[track_caller]
pub fn assert_warns(imported: &Imported, phrases: &[&str]) {
    let warnings = &imported.warnings;
    let all_match = warnings.iter().zip(phrases).all(|(warning, phrase)| warning.contains(phrase));
    assert!(all_match && warnings.len() == phrases.len(), "{warnings:#?}");
}

#[track_caller]
pub fn assert_refused(cases: impl IntoIterator<Item = (Result<Imported>, &'static str)>) {
    let wrong = cases.into_iter().filter_map(|(outcome, cause)| {
        let message = outcome.err().map_or("it was accepted".into(), |error| error.to_string());
        (!message.starts_with("a.") || !message.contains(cause)).then_some((cause, message))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}
