//! `--background` and `--white-balance`.

use image::{ImageEncoder, Rgb, RgbImage};

use crate::support::*;

const RENDER: &str = "render square.glb --size 32x16 --spp 4 --denoise off";

fn picture(folder: &Folder, name: &str) -> RgbImage {
    image::load_from_memory(&folder.read(name)).unwrap().as_rgb8().expect("it is opaque").clone()
}

#[test]
fn the_background_is_exact_and_can_change_without_new_samples() {
    let folder = with_square();
    let render = format!("{RENDER} --checkpoint saved");
    for (colour, grade) in
        [([255, 255, 255], "--tone agx"), ([18, 200, 1], "--exposure -3 --white-balance 3000")]
    {
        let hex = colour.map(|byte| format!("{byte:02x}")).concat();
        folder.succeeds(&format!("{render} -o out.png --background #{hex} {grade}"));
        let picture = picture(&folder, "out.png");
        assert!((0..16).all(|y| picture[(0, y)].0 == colour), "{grade}");
        assert_ne!(picture[(16, 8)].0, colour);
    }
    folder.succeeds(&format!("{render} -o out.exr --background 0.25,0.5,1"));
    assert_eq!(folder.radiance("out.exr")[0].to_array(), [0.25, 0.5, 1.0]);

    folder.succeeds(&format!("{RENDER} --sample-range 0..4 -o part.exr --background #102030"));
    for (flag, colour) in [("", [16, 32, 48]), ("--background white", [255; 3])] {
        folder.succeeds(&format!("merge part.exr -o out.png {flag}"));
        assert_eq!(picture(&folder, "out.png")[(0, 0)].0, colour);
    }
}

#[test]
fn a_photograph_is_turned_upright_and_found_beside_its_scene_file() {
    let folder = with_square();
    let upright = RgbImage::from_fn(32, 16, |x, y| Rgb([x as u8 * 8, y as u8 * 16, 77]));
    let (stored, mut file) = (image::imageops::rotate270(&upright), Vec::new());
    let mut encoder = image::codecs::png::PngEncoder::new(&mut file);
    // One tag, which says to turn it a quarter clockwise.
    encoder
        .set_exif_metadata(
            b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into(),
        )
        .unwrap();
    stored.write_with_encoder(encoder).unwrap();
    std::fs::create_dir(folder.path("shot")).unwrap();
    folder.write("shot/wall.png", file);
    folder.write(
        "shot/scene.toml",
        "version = 1\n[render]\nbackground = 'wall.png'\n[[model]]\nfile = '../square.glb'",
    );
    for scene in ["shot/scene.toml", "square.glb --background shot/wall.png"] {
        let render = RENDER.replace("square.glb", scene);
        folder.succeeds(&format!("{render} -o out.png"));
        let picture = picture(&folder, "out.png");
        assert!(
            (0..16).all(|y| [1, 30].iter().all(|&x| picture[(x, y)] == upright[(x, y)])),
            "{scene}"
        );
        folder.fails(&format!("{render} -o shot/wall.png"), 1, &["wall.png"]);
    }
}

#[test]
fn a_sequence_is_rendered_again_for_another_background() {
    let folder = with_square();
    for (name, red) in [("black", 0.0), ("white", 1.0)] {
        folder.succeeds(&format!("{RENDER} --turntable --frames 1 -o out.exr --background {name}"));
        assert_eq!(folder.radiance("out_0001.exr")[0].x, red);
    }
}

#[test]
fn automatic_white_balance_takes_the_colour_of_the_light_away() {
    let folder = with_square();
    folder.succeeds(&format!(
        "{RENDER} -o out.png --env 1,0.6,0.3 --white-balance auto --exposure -1"
    ));
    let sky = picture(&folder, "out.png")[(0, 0)].0;
    assert!(sky.iter().all(|byte| byte.abs_diff(sky[1]) <= 3), "{sky:?}");
}

#[test]
fn bad_values_name_their_flag() {
    let folder = with_square();
    folder.write("text.png", "no picture");
    for (flags, code, phrases) in [
        ("--background #12345", 2, ["--background", "not a colour"]),
        ("--background 255,255,255", 2, ["--background", "from 0 to 1"]),
        ("--background white --transparent", 2, ["--background", "--transparent"]),
        ("--background missing.jpg", 1, ["--background", "missing.jpg"]),
        ("--background text.png", 1, ["--background", "text.png"]),
        ("--env jewel", 1, ["--env", "jewellery"]),
        ("--white-balance 65", 2, ["--white-balance", "2000 to 25000"]),
        ("--shadow 3", 2, ["--shadow", "from 0 to 2"]),
        ("--shadow-fade 60%", 2, ["--shadow-fade", "from 0 to 0.5"]),
    ] {
        folder.fails(&format!("{RENDER} -o out.png {flags}"), code, &phrases);
    }
}
