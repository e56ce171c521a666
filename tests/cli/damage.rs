//! Seeded damage to a file of each format: it opens or is refused by name, and never panics.

use rayfront::import;

use crate::gltf_extensions::{draco_square, ktx2_square, meshopt_square};
use crate::samples::*;
use crate::{animation, archives, pbrt, support, volumes};

const ROUNDS: usize = 1500;
const EXTREMES: &[&str] =
    &["0", "-1", "7", "1e38", "-1e38", "1e-44", "nan", "4294967295", "18446744073709551615", ""];

fn damaged(whole: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = whole.to_vec();
    let at = random.usize(..bytes.len());
    let span = at..(at + random.usize(1..30)).min(bytes.len());
    match random.u8(..8) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(span)),
        2 => drop(bytes.splice(at..at, whole[span].to_vec())),
        3 | 4 => bytes[at] = random.u8(..),
        _ => {
            let start = (at..bytes.len()).find(|&i| bytes[i].is_ascii_digit()).unwrap_or(at);
            let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            bytes.splice(start..start + digits, random.choice(EXTREMES).unwrap().bytes());
        }
    }
    bytes
}

/// `is_unharmed` must accept some damaged files and reject others, or the test proves nothing.
#[track_caller]
pub fn survives(whole: &[u8], is_unharmed: impl Fn(Vec<u8>) -> bool) {
    let mut random = fastrand::Rng::with_seed(whole.len() as u64);
    let unharmed = (0..ROUNDS).filter(|_| is_unharmed(damaged(whole, &mut random))).count();
    assert!(is_unharmed(whole.into()) && (10..ROUNDS - 10).contains(&unharmed), "{unharmed}");
}

pub fn opens(name: &str, bytes: impl AsRef<[u8]>, files: &[(&str, Vec<u8>)]) -> bool {
    match open_with(name, bytes, files) {
        Ok(mut imported) => {
            let posed = imported.animation.map(|motion| motion.pose(&mut imported.scene, 2.0));
            posed.is_none_or(|posed| posed.is_ok())
                && !imported.warnings.concat().contains("left out")
        }
        Err(error) => {
            assert!(error.to_string().starts_with(name), "{error}");
            false
        }
    }
}

#[test]
fn damaged_scenes_and_models() {
    let obj = format!("vt 0 0\nvn 0 0 1\ns 1\n{SQUARE_OBJ}v 0 -.5 0 1 0 0\nf 1/1 2/1 3//1 5 -2\n");
    for (name, whole) in [
        ("a.obj", obj.into_bytes()),
        ("a.ply", SQUARE_PLY.into()),
        ("a.ply", binary_ply(true)),
        ("a.stl", TWO_SOLIDS_STL.into()),
        ("a.stl", binary_stl()),
        ("a.pbrt", pbrt::TOUR.into()),
        ("a.glb", support::square_glb()),
        ("a.gltf", animation::skinned_square().to_string().into()),
    ] {
        survives(&whole, |bytes| opens(name, bytes, &[]));
    }
}

#[test]
fn damaged_volumes() {
    let array = volumes::cube(1.0);
    for (name, whole) in [
        ("a.vdb", volumes::written("inactive.vdb")),
        ("a.vdb", volumes::written("maps.vdb")),
        ("a.nvdb", volumes::written("dot-blosc.nvdb")),
        ("a.npz", archives::zipped(&[("density.npy", &array), ("flame.npy", &array)])),
        ("a.npy", array),
    ] {
        survives(&whole, |bytes| opens(name, bytes, &[]));
    }
    // A bare NanoVDB grid is nearly all empty tables, so the damage is aimed at the rest.
    let whole = volumes::written("dot-bare.nvdb");
    let used = Vec::from_iter((0..whole.len()).filter(|&at| whole[at] != 0));
    survives(&Vec::from_iter(used.iter().map(|&at| whole[at])), |damaged| {
        let mut bytes = whole.clone();
        used.iter().zip(damaged).for_each(|(&at, byte)| bytes[at] = byte);
        opens("a.nvdb", bytes, &[])
    });
}

#[test]
fn damaged_material_libraries() {
    let model = format!("mtllib a.mtl\nusemtl m\n{SQUARE_OBJ}");
    let library =
        b"newmtl m\nKd 1 1 0\nKs 1\nNs 9\nillum 3\nd 1\nmap_Kd -s 2 2 p\nbump -bm 2 p\nmap_d p\n";
    let picture = png(1, &[[9; 4]]);
    survives(library, |bytes| opens("a.obj", &model, &[("a.mtl", bytes), ("p", picture.clone())]));
}

#[test]
fn damaged_models_with_several_textures() {
    let uvs = "vt 0 0\nvt 1 1\nvt 1.5 0.5\nvt 2 1\n#MRGB ffff0000ff00ff00\n";
    let obj = format!("mtllib a.mtl\nusemtl m\n{uvs}{SQUARE_OBJ}f 1/1 2/2 3/3\nf 1/2 2/3 3/4\n");
    let ply = SQUARE_PLY
        .replace("comment", "comment TextureFile 1001\ncomment TextureFile 1002\ncomment")
        .replace("face 1", "face 2")
        .replace("end_header", "property int texnumber\nproperty list int float color\nend_header")
        .replace("4 0 1 2 3", "3 0 1 2 0 3 1 0 0\n3 0 2 3 1 0");
    let library = b"newmtl m\nmap_Kd <UDIM>\nbump <UDIM> -bm 2".to_vec();
    let picture = png(1, &[[9; 4]]);
    let files = [("a.mtl", library), ("1001", picture.clone()), ("1002", picture)];
    for (name, whole) in [("a.obj", obj), ("a.ply", ply)] {
        survives(whole.as_bytes(), |bytes| opens(name, bytes, &files));
    }
}

#[test]
fn damaged_compressed_data() {
    for (document, data) in [draco_square(), meshopt_square(), ktx2_square()] {
        let text = document.to_string();
        survives(&data, |bytes| opens("a.gltf", &text, &[("data", bytes)]));
        survives(text.as_bytes(), |bytes| opens("a.gltf", bytes, &[("data", data.clone())]));
    }
}

#[test]
fn damaged_environment_maps() {
    let hdr =
        [b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n", &[128, 64, 0, 129].repeat(2)[..]]
            .concat();
    let pfm = [b"PF\n2 1\n-1.0\n", bytemuck::cast_slice(&[1f32, 0.5, 0.0].repeat(2))].concat();
    let mut exr = std::io::Cursor::new(Vec::new());
    let pixels = exr::image::SpecificChannels::rgb(|_| (1f32, 0.5f32, 0f32));
    let image = exr::image::Image::from_channels((2, 1), pixels);
    exr::prelude::WritableImage::write(&image).to_buffered(&mut exr).unwrap();
    for whole in [hdr, pfm, exr.into_inner()] {
        let map = import::environment_from_bytes("sky", &whole).unwrap();
        assert_eq!(map.pixels(), [rayfront::glam::Vec3::new(1.0, 0.5, 0.0); 2]);
        survives(&whole, |bytes| import::environment_from_bytes("sky", &bytes).is_ok());
    }
}
