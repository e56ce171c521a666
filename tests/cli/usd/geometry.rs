//! Meshes, subdivision, shapes and points.

use std::f32::consts::PI;

use rayfront::Part;
use rayfront::glam::{Vec2, Vec4};

use super::*;
use crate::samples::*;

const CAGE: &str = "
    int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]
    int[] faceVertexIndices = [0, 1, 3, 2, 2, 3, 5, 4, 4, 5, 7, 6, 6, 7, 1, 0, 1, 7, 5, 3, 6, 0, 2, 4]
    point3f[] points = [(-1, -1, 1), (1, -1, 1), (-1, 1, 1), (1, 1, 1), (-1, 1, -1), (1, 1, -1), (-1, -1, -1), (1, -1, -1)]
";

/// Positive if the triangles face outwards.
fn volume(part: &Part) -> f32 {
    let corners =
        part.triangles.iter().map(|triangle| triangle.map(|i| part.positions[i as usize]));
    corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

fn normals_face_as_triangles_do(part: &Part, least_cosine: f32) -> bool {
    part.triangles.iter().all(|triangle| {
        let [a, b, c] = triangle.map(|index| part.positions[index as usize]);
        let flat = (b - a).cross(c - a).normalize();
        triangle.iter().all(|&index| part.normals[index as usize].dot(flat) > least_cosine)
    })
}

#[test]
fn subsets_holes_and_handedness() {
    let imported = stage(&format!(
        r#"{}; {}; def Mesh "M" {{ {CAGE}
            uniform token subdivisionScheme = "none"; uniform token orientation = "leftHanded"
            int[] holeIndices = [5]; rel material:binding = </Red>
            def GeomSubset "Some" {{ int[] indices = [1, 2]; rel material:binding = </Blue>; }}
        }}"#,
        paint("Red", "", "1, 0, 0"),
        paint("Blue", "", "0, 0, 1"),
    ));
    let parts = imported.scene.meshes().next().unwrap().1.parts();
    let summary =
        |part: &Part| (&*imported.scene.material(part.material).name, part.triangles.len());
    assert_eq!(Vec::from_iter(parts.iter().map(summary)), [("Red", 2), ("Blue", 4), ("Red", 4)]);
    assert_eq!(area_normals(&imported), [Vec3::NEG_Z * 2.0; 2]);
}

#[test]
fn primvars_vary_by_face_point_and_corner() {
    let imported = stage(
        r#"def Mesh "M" { int[] faceVertexCounts = [3, 3]; int[] faceVertexIndices = [0, 1, 2, 0, 2, 3]
            point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
            normal3f[] normals = [(0, 0, 1), (0, 0, 1), (0, 0, 1)]
            texCoord2f[] primvars:map = [(0, 0), (1, 0.25)] (interpolation = "faceVarying")
            int[] primvars:map:indices = [0, 1, 0, 0, 1, 1]
            color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0)] (interpolation = "uniform"); }"#,
    );
    assert_warns(&imported, &["normals that do not match their mesh were left out"]);
    let part = part(&imported);
    let [low, high] = [Vec2::Y, Vec2::new(1.0, 0.75)];
    assert_eq!(part.uvs[0], [low, high, low, low, high, high]);
    assert_eq!(part.colours, [[Vec3::X.extend(1.0); 3], [Vec3::Y.extend(1.0); 3]].concat());
    assert_eq!(material(&imported).base_colour, Vec3::ONE);
}

#[test]
fn a_subdivided_cube_reaches_its_limit_surface() {
    let imported = stage(&format!(r#"def Mesh "M" {{ {CAGE} }}"#));
    let part = part(&imported);
    // Where Catmull and Clark's rules take a corner, and the middle of a face.
    let reach = |along: Vec3| part.positions.iter().map(|p| p.dot(along)).fold(0.0, f32::max);
    assert!((reach(Vec3::ONE) - 1.5).abs() < 1e-4 && (reach(Vec3::X) - 68.0 / 81.0).abs() < 1e-4);
    assert_eq!((part.triangles.len(), part.positions.len()), (6 * 256 * 2, 6 * 256 + 2));
    assert!(normals_face_as_triangles_do(part, 0.99));
}

#[test]
fn creases_keep_edges_sharp() {
    let creased = |sharpness| {
        stage(&format!(
            r#"def Mesh "M" {{ {CAGE}
                int[] creaseIndices = [0, 1, 3, 2, 0, 6, 7, 5, 4, 6, 1, 7, 3, 5, 2, 4]
                int[] creaseLengths = [10, 2, 2, 2]; float[] creaseSharpnesses = [{}]; }}"#,
            [sharpness; 4].join(", ")
        ))
    };
    let (sharp, soft) = (creased("10"), creased("1.5"));
    assert!(
        (volume(part(&sharp)) - 8.0).abs() < 1e-3
            && normals_face_as_triangles_do(part(&sharp), 0.9999)
    );
    assert!((6.0..7.5).contains(&volume(part(&soft))), "{}", volume(part(&soft)));
}

#[test]
fn subdivision_carries_texture_coordinates() {
    let square = SQUARE.replace("none", "catmullClark").replace("vertex", "faceVarying");
    let imported = stage(&format!(r#"def Mesh "M" {{ {square} }}"#));
    let Part { positions, uvs, .. } = part(&imported);
    let follows =
        |(p, uv): (&Vec3, &Vec2)| uv.abs_diff_eq(Vec2::new(p.x + 1.0, 1.0 - p.y) / 2.0, 1e-5);
    assert!(uvs[0].len() == 17 * 17 && positions.iter().zip(&uvs[0]).all(follows));
}

#[test]
fn shapes_have_their_sizes_and_face_outwards() {
    for (prim, expected, reach) in [
        (r#"Cube "S" { double size = 3"#, 27.0, [1.5; 3]),
        (r#"Sphere "S" { double radius = 2"#, 32.0 / 3.0 * PI, [2.0; 3]),
        (
            r#"Cylinder "S" { double height = 4; uniform token axis = "X""#,
            4.0 * PI,
            [2.0, 1.0, 1.0],
        ),
        (r#"Cylinder_1 "S" { double radiusTop = 2"#, 14.0 / 3.0 * PI, [2.0, 2.0, 1.0]),
        (r#"Cone "S" { double height = 6; uniform token axis = "Y""#, 2.0 * PI, [1.0, 3.0, 1.0]),
        (r#"Capsule "S" {"#, 5.0 / 12.0 * PI, [0.5, 0.5, 1.0]),
        (r#"Plane "S" { double width = 4; uniform token axis = "Y""#, 0.0, [2.0, 0.0, 1.0]),
        (r#"Plane "S" { double width = 4; uniform token axis = "X""#, 0.0, [0.0, 1.0, 2.0]),
    ] {
        let imported = stage(&format!("def {prim}; }}"));
        assert!((volume(part(&imported)) - expected).abs() <= 0.003 * expected, "{prim}");
        assert!(normals_face_as_triangles_do(part(&imported), 0.99), "{prim}");
        assert_near(&[imported.scene.bounds().max], &[reach]);
    }
}

#[test]
fn points_have_their_widths_and_colours() {
    let imported = stage(
        r#"def Points "P" { point3f[] points = [(0, 0, 0), (4, 0, 0)]; float[] widths = [1, 3]
            color3f[] primvars:displayColor = [(1, 0, 0), (0, 0, 1)] (interpolation = "vertex"); }"#,
    );
    assert_eq!(part(&imported).radii, [0.5, 1.5]);
    assert_eq!(part(&imported).colours, [Vec4::new(1., 0., 0., 1.), Vec4::new(0., 0., 1., 1.)]);
}
