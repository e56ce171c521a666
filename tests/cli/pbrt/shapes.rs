//! Shapes.

use super::*;

#[test]
fn curved_shapes_have_their_areas() {
    for (shape, area) in [
        (r#""disk" "float radius" 2 "float innerradius" 1"#, 3.0 * PI),
        (r#""cylinder" "float phimax" 180"#, 2.0 * PI),
        (r#""sphere" "float zmin" 0"#, 2.0 * PI),
        (r#""cone""#, PI * 2f32.sqrt()),
        (
            r#""curve" "string type" "ribbon" "point3 P" [0 0 0 0 0 1 0 0 2 0 0 3] "normal N" [1 0 0 1 0 0]"#,
            3.0,
        ),
        (r#""hyperboloid""#, PI * 6f32.sqrt()),
        // The integral of sqrt(1 + x² + y²) over the unit square.
        (r#""bilinearmesh" "point3 P" [0 0 0  1 0 0  0 1 0  1 1 1]"#, 1.2808),
        // A quarter of a cylinder.
        (
            r#""nurbs" "integer nu" 3 "integer uorder" 3 "float uknots" [0 0 0 1 1 1]
            "integer nv" 2 "integer vorder" 2 "float vknots" [0 0 1 1]
            "float Pw" [1 0 0 1  .7071 .7071 0 .7071  0 1 0 1  1 0 1 1  .7071 .7071 .7071 .7071  0 1 1 1]"#,
            PI / 2.0,
        ),
    ] {
        let normals = area_normals(&read(&format!("Shape {shape}")));
        let found: f32 = normals.iter().map(|normal| normal.length()).sum();
        assert!((found / area - 1.0).abs() < 2e-3, "{shape}: {found}");
    }
}

#[test]
fn subdivision_reaches_the_same_limit_from_any_level() {
    for levels in 0..3 {
        let tetrahedron = r#""point P" [1 1 1 1 -1 -1 -1 1 -1 -1 -1 1] "integer indices" [0 1 2 0 3 1 0 2 3 1 3 2]"#;
        let imported =
            read(&format!(r#"Shape "loopsubdiv" "integer nlevels" {levels} {tetrahedron}"#));
        assert_eq!(part(&imported).triangles.len(), 4 << (2 * levels));
        assert!(part(&imported).positions[0].abs_diff_eq(Vec3::splat(0.2), 1e-6));
    }
}

#[test]
fn a_mesh_is_refined_and_displaced() {
    let displaced = |parameters: &str| {
        let text = format!(
            r#"Option "displacementedgescale" 0.5 Scale 2 2 2
            Texture "t" "float" "bilerp" "float v01" 0 "float v10" 1
            Shape "plymesh" "string filename" "s.ply" "texture displacement" "t" {parameters}"#
        );
        open_with("a.pbrt", text, &[("s.ply", SQUARE_PLY.into())])
    };
    let imported = displaced(r#""float edgelength" 3"#).unwrap();
    // The square is 4 wide, so four rounds of halving bring its diagonals below 1.5.
    assert_eq!(part(&imported).triangles.len(), 32);
    for position in &part(&imported).positions {
        assert!((position.z - (position.x + 1.0) / 2.0).abs() < 0.01, "{position}");
    }
    assert_refused([(displaced(r#""float edgelength" 1e-6"#), "past the limit")]);
}

#[test]
fn texture_coordinates_and_tangents_follow_the_file() {
    let brushed = r#"Material "conductor" "float uroughness" 0.01"#;
    let reversed = read(&format!("{brushed} ReverseOrientation {TRIANGLE}"));
    let Part { positions, uvs, .. } = part(&reversed);
    let second = positions.iter().position(|&position| position == Vec3::X).unwrap();
    assert_eq!(uvs[0][second].to_array(), [1.0, 1.0]);

    let frame = r#""normal N" [0 0 1 0 0 1 0 0 1] "vector3 S" [0 1 0 0 1 0 0 1 0]"#;
    assert_eq!(
        part(&read(&format!("{brushed} {TRIANGLE} {frame}"))).tangents,
        [Vec3::Y.extend(1.0); 3]
    );

    let patches = read(
        r#"Shape "bilinearmesh" "point3 P" [0 0 0 1 0 0 0 1 0 1 1 0] "integer indices" [0 1 2 3 3 2 1 0]"#,
    );
    assert_eq!(part(&patches).uvs[0][..4], part(&patches).uvs[0][4..]);
    let whole = read(r#"Shape "sphere" "float zmin" -1 "float phimax" 360"#);
    assert_eq!((whole.scene.meshes().len(), whole.warnings.len()), (0, 0));
}
