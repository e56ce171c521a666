//! Sections and edges from the command line.

use crate::support::Folder;

const SCENE: &str = r#"
version = 1
render = { size = [32, 24], spp = 2, max_bounces = 1, denoise = "off", exposure = 0 }
environment = { colour = 1 }
shape = [{ kind = "sphere" }]
"#;

fn pixels(folder: &Folder, name: &str) -> Vec<[u8; 3]> {
    let image = image::load_from_memory(&folder.read(name)).unwrap();
    image.to_rgb8().as_chunks().0.to_vec()
}

#[test]
fn merged_parts_have_the_section_and_the_lines_of_a_whole_render() {
    let folder = Folder::new();
    folder.write("ball.toml", SCENE);
    let render = "render ball.toml --clip -x,y --edges --edge-width 3 --edge-colour 0000ff";
    folder.succeeds(&format!("{render} -o whole.png"));
    folder.succeeds(&format!("{render} --sample-range 0..1 -o a.exr"));
    folder.succeeds(&format!("{render} --sample-range 1..2 -o b.exr"));
    folder.succeeds("merge a.exr b.exr -o merged.png");
    let [whole, merged] = ["whole.png", "merged.png"].map(|name| pixels(&folder, name));
    assert!(whole.iter().filter(|&&pixel| pixel == [0, 0, 255]).count() > 50);
    let pairs = whole.as_flattened().iter().zip(merged.as_flattened());
    assert!(pairs.map(|(a, b)| a.abs_diff(*b)).all(|difference| difference <= 1));

    folder.succeeds(&format!("{render} --edge-angle 60 --sample-range 1..2 -o b.exr"));
    folder.fails("merge a.exr b.exr -o merged.png", 1, &["b.exr", "edges"]);
}

#[test]
fn bad_values_name_their_flag() {
    let folder = Folder::new();
    for (flag, value, cause) in [
        ("--clip", "0,0,1", "expected 4 values"),
        ("--clip", "0,0,0,1", "no direction"),
        ("--clip", "up", "an axis such as x or -y"),
        ("--edge-width", "17", "at most 16"),
        ("--edge-angle", "0", "from 1 to 180"),
    ] {
        folder.fails(&format!("render {flag} {value} -o out.png"), 2, &[flag, cause]);
    }
}
