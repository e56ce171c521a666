//! Curves and hair.

use super::*;
use crate::damage::{opens, survives};

const STRAND: &str = r#"Shape "curve" "point3 P" [0 0 0  0 0 1  0 0 2  0 0 3]"#;

#[test]
fn each_basis_and_degree_gives_its_bezier_points() {
    for (basis, degree, heights, expected) in [
        ("bezier", 3, &[0, 1, 5, 6, 7, 9, 12][..], &[0, 1, 5, 6, 7, 9, 12][..]),
        ("bezier", 2, &[0, 3, 12, 15, 0], &[0, 2, 6, 12, 14, 10, 0]),
        ("bspline", 3, &[0, 6, 18, 0, 6], &[7, 10, 14, 13, 12, 6, 4]),
        ("bspline", 2, &[0, 6, 18, 0], &[3, 5, 8, 12, 16, 15, 9]),
    ] {
        let points = String::from_iter(heights.iter().map(|height| format!("0 0 {height} ")));
        let imported = read(&format!(
            r#"Shape "curve" "string basis" "{basis}" "integer degree" {degree} "point3 P" [{points}]
            "string type" "cylinder" "float width" 12 "float width1" 0 "integer splitdepth" 2"#
        ));
        let curve = part(&imported);
        let expected = Vec::from_iter(expected.iter().map(|&height| Vec3::Z * height as f32));
        assert_eq!((curve.curve_basis(), &curve.positions), (Some(CurveBasis::Bezier), &expected));
        assert_eq!([0, 3, 6].map(|point| curve.radii[point]), [6.0, 3.0, 0.0]);
        assert_eq!(imported.scene.meshes().next().unwrap().1.segment_count(), 2);
        assert_warns(&imported, &[]);
    }
}

#[test]
fn runs_of_curves_join() {
    let run = format!("{STRAND}\n").repeat(500);
    let ribbon = format!(r#"{STRAND} "string type" "ribbon" "normal N" [1 0 0 1 0 0]"#);
    let imported = read(&format!(
        r#"ObjectBegin "tuft" {run} Material "hair" {run} ObjectEnd
        ObjectInstance "tuft" ObjectInstance "tuft"
        {run} {ribbon} {STRAND} Translate 1 0 0 {run}"#
    ));
    let counts =
        |(_, mesh): (_, &Mesh)| [mesh.parts().len(), mesh.segment_count(), mesh.triangle_count()];
    let meshes = Vec::from_iter(imported.scene.meshes().map(counts));
    assert_eq!(meshes, [[2, 1000, 0], [3, 501, 8], [1, 500, 0]]);
    assert_eq!(imported.scene.instances().len(), 4);
    assert!(part(&imported).uvs[0].is_empty());

    let two = read(&format!(r#"{STRAND} {}"#, STRAND.replace("0 0 3]", "0 0 7]")));
    assert_eq!(two.scene.bounds().max, DVec3::new(0.5, 0.5, 7.5));
}

#[test]
fn a_texture_runs_along_each_segment() {
    let imported = read(&format!(
        r#"Texture "t" "spectrum" "checkerboard" Material "hair" "texture reflectance" "t" {}"#,
        STRAND.replace("]", " 0 0 4  0 0 5  0 0 6]")
    ));
    let Part { positions, uvs, .. } = part(&imported);
    let ends = [0, 3, 4, 7].map(|point| (positions[point].z, uvs[0][point].x));
    assert_eq!(ends, [(0.0, 0.0), (3.0, 1.0), (3.0, 0.0), (6.0, 1.0)]);
    assert!(material(&imported).textures.contains_key(&TextureSlot::BaseColour));
}

#[test]
fn hair_keeps_its_parameters() {
    let hair = |parameters: &str| {
        let imported = read(&format!(r#"Material "hair" {parameters} {STRAND}"#));
        assert_warns(&imported, &[]);
        material(&imported).clone()
    };
    let usual = hair("");
    let Hair { radial_roughness, tilt, .. } = usual.hair.unwrap();
    assert_eq!((usual.roughness, radial_roughness, usual.ior), (0.3, 0.3, 1.55));
    assert_eq!(tilt, -2f32.to_radians());
    let own = hair(
        r#""rgb sigma_a" [0 0.04 1] "float beta_m" 0.25 "float beta_n" 1 "float alpha" 90 "float eta" 1.4"#,
    );
    let Hair { radial_roughness, tilt, .. } = own.hair.unwrap();
    assert_eq!((own.roughness, radial_roughness, tilt, own.ior), (0.25, 1.0, -PI / 2.0, 1.4));
    // At a roughness of 1, the terms of Chiang's fit sum to 3.375.
    assert_near(own.base_colour.map(f32::ln), [0.0, -0.675, -3.375], 1e-4);
    assert_near(hair(r#""rgb color" [0.1 0.2 0.3]"#).base_colour, [0.1, 0.2, 0.3], 0.0);
    let red = Hair::default().colour_of_melanin(0.0, 2.0);
    assert_near(hair(r#""float pheomelanin" 2"#).base_colour, red, 1e-6);
}

#[test]
fn broken_curves_are_refused() {
    let curve = |parameters: &str| open("a.pbrt", format!("\n{STRAND} {parameters}"));
    assert_refused([
        (curve(r#""integer degree" 2"#), "line 2: 'Shape': 4 points make no curve of degree 2"),
        (curve(r#""integer degree" 4"#), "degree must be 2 or 3"),
        (curve(r#""string basis" "nurbs""#), "the basis 'nurbs' is not bezier or bspline"),
        (curve(r#""string type" "ribbon""#), "the ribbon needs 2 normals"),
    ]);
    let whole = format!(
        r#"Material "hair" "float eumelanin" 2 "float beta_n" 0.5 {STRAND} "float width0" 2
        {STRAND} "string basis" "bspline" "integer degree" 2
        {STRAND} "string type" "ribbon" "normal N" [1 0 0 0 1 0]"#
    );
    survives(whole.as_bytes(), |bytes| opens("a.pbrt", bytes, &[]));
}
