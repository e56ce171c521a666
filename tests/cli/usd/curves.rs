//! Curves and hair.

use rayfront::glam::{Vec2, Vec4};
use rayfront::{CurveBasis, Hair, Material, Mesh};

use super::*;
use crate::damage::{opens, survives};
use crate::samples::*;

/// One strand of seven points up the Z axis.
const STRAND: &str = "int[] curveVertexCounts = [7]
    point3f[] points = [(0, 0, 0), (0, 0, 6), (0, 0, 12), (0, 0, 18), (0, 0, 24), (0, 0, 30), (0, 0, 36)]";
const WIDTH: &str = r#"float[] widths = [2] (interpolation = "constant")"#;
/// A quarter of the unit circle.
const ARC: &str = "int[] curveVertexCounts = [3]; int[] order = [3]; double[] knots = [0, 0, 0, 1, 1, 1]
    point3f[] points = [(1, 0, 0), (1, 1, 0), (0, 1, 0)]; double[] pointWeights = [1, 0.70710678, 1]";

fn curves(attributes: &str) -> Imported {
    stage(&format!(r#"def BasisCurves "C" {{ {attributes}; }}"#))
}

fn mesh(scene: &Scene) -> &Mesh {
    scene.meshes().next().unwrap().1
}

fn shaped(basis: &str, wrap: &str) -> String {
    let name = if basis == "linear" { "type" } else { "basis" };
    format!(r#"uniform token {name} = "{basis}"; uniform token wrap = "{wrap}""#)
}

#[test]
fn each_basis_and_wrap_has_its_segments() {
    // The heights are those of the segments' Bézier points.
    for (name, basis, wrap, segments, heights) in [
        ("linear", CurveBasis::Linear, "nonperiodic", 6, [0.0, 36.0]),
        ("linear", CurveBasis::Linear, "periodic", 7, [0.0, 36.0]),
        ("bezier", CurveBasis::Bezier, "pinned", 2, [0.0, 36.0]),
        ("bspline", CurveBasis::BSpline, "nonperiodic", 4, [6.0, 30.0]),
        ("bspline", CurveBasis::BSpline, "pinned", 6, [0.0, 36.0]),
        ("bspline", CurveBasis::BSpline, "periodic", 7, [2.0, 34.0]),
        ("catmullRom", CurveBasis::CatmullRom, "nonperiodic", 4, [6.0, 30.0]),
        ("catmullRom", CurveBasis::CatmullRom, "pinned", 6, [0.0, 36.0]),
        ("catmullRom", CurveBasis::CatmullRom, "periodic", 7, [-5.0, 41.0]),
    ] {
        let imported = curves(&format!("{STRAND}; {WIDTH}; {}", shaped(name, wrap)));
        let (mesh, bounds) = (mesh(&imported.scene), imported.scene.bounds());
        assert_eq!(
            (
                part(&imported).curve_basis(),
                mesh.segment_count(),
                [bounds.min.z + 1.0, bounds.max.z - 1.0]
            ),
            (Some(basis), segments, heights),
            "{name} {wrap}"
        );
        assert_warns(&imported, &[]);
    }
    let rings = STRAND.replace("[7]", "[6, 1]");
    let ring = curves(&format!("{rings}; {WIDTH}; {}", shaped("bezier", "periodic")));
    assert_eq!((mesh(&ring.scene).segment_count(), ring.scene.bounds().max.z), (2, 31.0));
    assert_warns(&ring, &["too few points"]);
}

#[test]
fn widths_have_any_interpolation() {
    let two = STRAND.replace("[7]", "[3, 4]");
    for (strands, basis, widths, interpolation, radii) in [
        (STRAND, "bezier", "2, 4, 6, 8, 6, 4, 2", "vertex", [1, 2, 3, 4, 3, 2, 1]),
        (STRAND, "bezier", "2, 8, 2", "varying", [1, 2, 3, 4, 3, 2, 1]),
        (STRAND, "catmullRom", "4, 6, 8, 4, 0", "varying", [1, 2, 3, 4, 2, 0, 0]),
        (&two, "linear", "2, 4", "uniform", [1, 1, 1, 2, 2, 2, 2]),
        (&two, "linear", "4", "vertex", [2; 7]),
    ] {
        let widths = format!(r#"float[] widths = [{widths}] (interpolation = "{interpolation}")"#);
        let imported = curves(&format!("{strands}; {widths}; {}", shaped(basis, "nonperiodic")));
        let mut pairs = part(&imported).radii.iter().zip(radii);
        assert!(pairs.all(|(found, radius)| (found - radius as f32).abs() < 1e-5), "{widths}");
        assert_warns(&imported, &[]);
    }
    let misfit = curves(&format!("{STRAND}; float[] widths = [1, 2]"));
    assert_eq!(part(&misfit).radii, [0.036; 7]);
    assert_warns(&misfit, &["widths that do not match", "1/500 as wide"]);
}

#[test]
fn strands_have_their_colours_and_places_on_the_scalp() {
    let imported = curves(&format!(
        r#"{}; {WIDTH}; uniform token type = "linear"
        color3f[] primvars:displayColor = [(1, 0, 0), (0, 0, 1)] (interpolation = "uniform")
        int[] primvars:displayColor:indices = [1, 0]
        texCoord2f[] primvars:surface_uv_coordinate = [(0, 0.25), (0.5, 1)] (interpolation = "uniform")"#,
        STRAND.replace("[7]", "[3, 4]")
    ));
    let strands = part(&imported);
    assert_eq!(
        strands.colours[2..4],
        [Vec4::new(0.0, 0.0, 1.0, 1.0), Vec4::new(1.0, 0.0, 0.0, 1.0)]
    );
    assert_eq!(strands.uvs[0][2..4], [Vec2::new(0.0, 0.75), Vec2::new(0.5, 0.0)]);
    assert_eq!((material(&imported).base_colour, material(&imported).hair), (Vec3::ONE, None));
}

#[test]
fn copies_share_their_curves() {
    let imported = stage(&format!(
        r#"class Xform "Tuft" {{ def BasisCurves "C" {{ {STRAND}; {WIDTH}; }} }}
        def "A" (instanceable = true; references = </Tuft>) {{ }}
        def "B" (references = </Tuft>) {{ rel material:binding = </Red>; }}
        def PointInstancer "I" {{ rel prototypes = </I/P>; int[] protoIndices = [0, 0]
            point3f[] positions = [(1, 0, 0), (2, 0, 0)]; def "P" (references = </Tuft>) {{ }} }}
        {}"#,
        paint("Red", "", "1, 0, 0")
    ));
    assert_eq!((imported.scene.meshes().len(), imported.scene.instances().len()), (1, 4));
    assert_eq!(colours(&imported.scene)[1], Vec3::X);
}

#[test]
fn curves_deform_and_blur() {
    let points =
        "point3f[] points.timeSamples = { 0: [(0, 0, 0), (0, 0, 1)], 2: [(0, 0, 0), (4, 0, 1)] }";
    for (kind, shape) in [
        ("BasisCurves", r#"uniform token type = "linear""#),
        ("NurbsCurves", "int[] order = [2]; double[] knots = [0, 0, 1, 1]"),
    ] {
        let Imported { mut scene, animation, .. } = stage(&format!(
            r#"def {kind} "C" {{ int[] curveVertexCounts = [2]; {points}; {shape}; {WIDTH}; }}"#
        ));
        animation.unwrap().pose_blurred(&mut scene, 0.5, 1.0).unwrap();
        let shapes = [mesh(&scene), mesh(&scene).motion().last().unwrap()];
        let tips = shapes.map(|shape| *shape.parts()[0].positions.last().unwrap());
        assert_eq!(tips, [Vec3::new(1.0, 0.0, 1.0), Vec3::new(3.0, 0.0, 1.0)], "{kind}");
    }
}

#[test]
fn nurbs_become_bezier_segments() {
    let nurbs =
        |attributes: &str| stage(&format!(r#"def NurbsCurves "C" {{ {attributes}; {WIDTH}; }}"#));
    let arc = nurbs(ARC);
    assert_eq!(mesh(&arc.scene).segment_count(), 4);
    for &[a, b, c, d] in part(&arc).positions.as_chunks().0 {
        let middle = (a + 3.0 * (b + c) + d) / 8.0;
        assert!([a, middle, d].iter().all(|point| (point.length() - 1.0).abs() < 2e-4), "{middle}");
    }
    let even = nurbs(&format!(
        "{STRAND}; int[] order = [4]; double[] knots = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]; double2[] ranges = [(3, 4.5)]"
    ));
    let heights = [6.0, 8.0, 10.0, 12.0, 12.0, 13.0, 14.0, 15.0];
    assert_near(&vertices(&even.scene)[0], &heights.map(|height| [0.0, 0.0, height]));
}

/// Curves with a hair material. `nodes` may be connected to as `</M/NAME>`.
fn hairy(inputs: &str, nodes: &str) -> String {
    format!(
        r#"def BasisCurves "C" {{ {STRAND}; {WIDTH}; rel material:binding = </M>; }}
        def Material "M" {{
            token outputs:surface.connect = </M/P.outputs:surface>; token outputs:mtlx:surface.connect = </M/S.outputs:out>
            def Shader "P" {{ uniform token info:id = "UsdPreviewSurface"; }}
            def Shader "S" {{ uniform token info:id = "ND_surface"; token inputs:bsdf.connect = </M/H.outputs:out>; }}
            def Shader "H" {{ uniform token info:id = "ND_chiang_hair_bsdf"; {inputs}; }}
            {nodes}
        }}"#
    )
}

#[test]
fn materialx_hair_is_hair() {
    let hair = |inputs: &str, nodes: &str| -> Material {
        let imported = stage(&hairy(inputs, nodes));
        assert_warns(&imported, &[]);
        material(&imported).clone()
    };
    // These are the variance and the scale at roughnesses of 0.5 and 0.25.
    let plain = hair(
        "float2 inputs:roughness_R = (0.32036, 0.140875); float inputs:cuticle_angle = 0.75
        float inputs:ior = 1.4; vector3f inputs:absorption_coefficient = (0, 0.5, 1)",
        "",
    );
    let own = plain.hair.unwrap();
    let numbers =
        Vec4::new(plain.roughness, own.radial_roughness, own.tilt.to_degrees(), plain.ior);
    assert!(numbers.abs_diff_eq(Vec4::new(0.5, 0.25, 45.0, 1.4), 1e-4), "{numbers}");
    assert_eq!(plain.base_colour, own.colour_of_absorption(Vec3::new(0.0, 0.5, 1.0)));

    for (node, inputs, colour) in [
        (
            "chiang_hair_absorption_from_color",
            "color3f inputs:color = (0.1, 0.2, 0.4); float inputs:azimuthal_roughness = 0.3",
            Vec3::new(0.1, 0.2, 0.4),
        ),
        (
            "deon_hair_absorption_from_melanin",
            "float inputs:melanin_concentration = 0.63212; float inputs:melanin_redness = 0.25",
            Hair::default().colour_of_melanin(0.75, 0.25),
        ),
    ] {
        let found = hair(
            "float2 inputs:roughness_R.connect = </M/R.outputs:roughness_R>
            vector3f inputs:absorption_coefficient.connect = </M/A.outputs:absorption>",
            &format!(
                r#"def Shader "R" {{ uniform token info:id = "ND_chiang_hair_roughness"; float inputs:azimuthal = 0.3; }}
                def Shader "A" {{ uniform token info:id = "ND_{node}"; {inputs}; }}"#
            ),
        );
        assert!(found.base_colour.abs_diff_eq(colour, 1e-4) && found.roughness == 0.1, "{node}");
    }
}

#[test]
fn broken_curves_are_left_out() {
    for (kind, attributes, cause) in [
        (
            "Basis",
            STRAND.replace("[7]", "[7, -1]"),
            "/C was left out: its curves need 4294967302 points",
        ),
        (
            "Basis",
            format!("{STRAND}; {}", shaped("hermite", "pinned")),
            "'hermite' is not a known basis",
        ),
        ("Nurbs", ARC.replace("0, 1, 1, 1]", "1, 0, 1, 1]"), "curve 0 needs 6 rising knots"),
        ("Nurbs", ARC.replace("order = [3]", "order = [4]"), "must be from 2 to its 3 points"),
        ("Nurbs", ARC.replace("0.70710678", "0"), "weights must be above 0"),
    ] {
        let prims =
            format!(r#"def Cube "B" {{ }}; def {kind}Curves "C" {{ {attributes}; {WIDTH}; }}"#);
        assert_warns(&stage(&prims), &[cause]);
    }
    let text = layer(&format!(
        r#"{}; def NurbsCurves "N" {{ {ARC}; float[] widths = [1, 2, 3]; double2[] ranges = [(0, 1)]; }}
        def BasisCurves "V" {{ {STRAND}; {}; float[] widths = [1, 2, 3, 4, 5]; }}"#,
        hairy("float2 inputs:roughness_R = (0.1, 0.2)", ""),
        shaped("bspline", "nonperiodic")
    ));
    survives(text.as_bytes(), |bytes| opens("a.usda", bytes, &[]));
}
