//! Encodings, layers, variants, instances, units and visibility.

use super::*;
use crate::samples::*;

#[test]
fn every_encoding_gives_the_same_scene() {
    let text = layer(
        r#"def Mesh "Door" { $SQUARE; double3 xformOp:translate = (1, 2, 3); uniform token[] xformOpOrder = ["xformOp:translate"]; }"#,
    );
    let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
    let latin = [text.as_bytes(), b"# caf\xe9\n"].concat();
    for (name, bytes) in [
        ("a.usda", text.clone().into()),
        ("a.USD", format!("\u{feff}{}", text.replace('\n', " \r\n")).into()),
        ("a.usda", utf16.collect()),
        ("a.usda", latin),
        ("a.usd", binary(&text)),
        ("a.usdc", binary(&text)),
        ("folder/a.usdz", package(&[("b.usdc", binary(&text)), ("c.usda", layer("").into())])),
    ] {
        let imported = open(name, bytes).unwrap();
        assert_warns(&imported, &[]);
        assert_near(
            &vertices(&imported.scene)[0],
            &[[0., 1., 3.], [2., 1., 3.], [2., 3., 3.], [0., 3., 3.]],
        );
    }
}

#[test]
fn text_as_people_type_it() {
    let long = "word ".repeat(50_000);
    let imported = stage(&format!(
        r#"// it's {{ a comment
        def Cube "C" (doc = """{long} \""" """) {{ /* [ " */ double size = .5 # ( "
        }}"#
    ));
    assert_eq!(imported.scene.bounds().max, DVec3::splat(0.25));
}

#[test]
fn units_and_the_up_axis_are_brought_to_metres_and_y() {
    let prims = r#"def Cube "C" { double3 xformOp:translate = (100, 200, 300); uniform token[] xformOpOrder = ["xformOp:translate"]; }"#;
    for (metadata, origin) in
        [("", [1.0, 2.0, 3.0]), (r#"metersPerUnit = 0.001; upAxis = "Z""#, [0.1, 0.3, -0.2])]
    {
        assert_near(
            &origins(&open("a.usda", layer_with(metadata, prims)).unwrap().scene),
            &[origin],
        );
    }
}

#[test]
fn sublayers_references_and_payloads_compose() {
    let moved = |x| {
        format!(
            r#"double3 xformOp:translate = ({x}, 0, 0); uniform token[] xformOpOrder = ["xformOp:translate"];"#
        )
    };
    let root = layer_with(
        "metersPerUnit = 1; subLayers = [@./set/layout.usda@]",
        &format!(
            r#"over "A" {{ {} }}; def "C" (payload = @box.usdz@) {{ {} }}; def "D" (references = @gone.usda@) {{}}"#,
            moved(1),
            moved(3)
        ),
    );
    let layout = format!(
        r#"def "A" (references = @../parts/part.usdc@) {{ {} }}; def "B" (references = @..\parts\part.usdc@</P>) {{ {} }}"#,
        moved(9),
        moved(2)
    );
    let part = layer_with(r#"defaultPrim = "P""#, r#"def Xform "P" { def Mesh "M" { $SQUARE } }"#);
    let outer = layer_with(r#"defaultPrim = "Q""#, r#"def "Q" (references = @./in/part.usda@) {}"#);
    let files = [
        ("set/layout.usda", layer(&layout).into()),
        ("parts/part.usdc", binary(&part)),
        ("box.usdz", package(&[("outer.usda", outer.into()), ("in/part.usda", part.into())])),
    ];
    let imported = open_with("a.usda", root, &files).unwrap();
    assert_warns(&imported, &["the layer 'gone.usda' was left out: cannot read"]);
    assert_near(&origins(&imported.scene), &[[1., 0., 0.], [2., 0., 0.], [3., 0., 0.]]);
    assert_eq!(imported.scene.meshes().len(), 2, "A and B share theirs");
    assert_eq!(
        Vec::from_iter(imported.scene.instances().map(|(_, own)| &*own.name)),
        ["A", "B", "C"]
    );
}

#[test]
fn variants_are_chosen_by_name_even_within_instances_and_other_variants() {
    let text = layer(
        r#"class "Kit" { def Cube "C" (variants = { string paint = "red" }; prepend variantSets = "paint") {
            variantSet "paint" = {
                "red" { color3f[] primvars:displayColor = [(1, 0, 0)]; }
                "green" { color3f[] primvars:displayColor = [(0, 1, 0)]; }
                "other" (variants = { string shade = "dark" }; prepend variantSets = "shade") {
                    variantSet "shade" = {
                        "dark" { color3f[] primvars:displayColor = [(0, 0, 0)]; }
                        "blue" { color3f[] primvars:displayColor = [(0, 0, 1)]; }
                    }
                }
            }
        } }
        def "A" (instanceable = true; references = </Kit>) {}
        def "B" (instanceable = true; references = </Kit>) {}"#,
    );
    let imported = open("a.usda", &text).unwrap();
    assert_eq!(imported.variants, ["paint=green", "paint=other", "paint=red"]);
    assert_eq!(colours(&imported.scene), [Vec3::X; 2]);
    for (wanted, colour) in [
        ("Green", Vec3::Y),
        ("0", Vec3::Y),
        ("paint=other", Vec3::ZERO),
        ("blue, paint=other", Vec3::Z),
    ] {
        assert_eq!(colours(&with_variant(&text, wanted).unwrap().scene), [colour; 2], "{wanted}");
    }
    assert_refused([(
        with_variant(&text, "shade=red"),
        "there is no variant 'shade=red': it has 'paint=green', ",
    )]);
}

#[test]
fn instances_share_meshes_and_take_their_own_materials() {
    let imported = stage(&format!(
        r#"{}; {}; class "Kit" {{ def Mesh "M" {{ $SQUARE }} }}
        def "A" (instanceable = true; references = </Kit>) {{ rel material:binding = </Red>; }}
        def "B" (instanceable = true; references = </Kit>) {{ rel material:binding = </Blue>; }}
        def "C" (instanceable = true; references = </Kit>) {{ rel material:binding = </Red>; }}"#,
        paint("Red", "", "1, 0, 0"),
        paint("Blue", "", "0, 0, 1"),
    ));
    assert_eq!(colours(&imported.scene), [Vec3::X, Vec3::Z, Vec3::X]);
    assert_eq!(imported.scene.meshes().len(), 1);
}

#[test]
fn instances_differ_by_their_own_arcs_wherever_they_lie() {
    let imported = stage(
        r#"class "Kit" (variants = { string paint = "red" }; prepend variantSets = "paint") { def Cube "C" {}
            variantSet "paint" = {
                "red" { over "C" { color3f[] primvars:displayColor = [(1, 0, 0)]; } }
                "green" { over "C" { color3f[] primvars:displayColor = [(0, 1, 0)]; } }
            }
        }
        class "Other" { def Cube "C" { color3f[] primvars:displayColor = [(0, 0, 1)]; } }
        class "Set" { def "Deep" {
            def "A" (instanceable = true; references = </Kit>) {}
            def "B" (instanceable = true; references = </Kit>; variants = { string paint = "green" }) {}
            def "C" (instanceable = true; payload = </Other>) {}
            def "D" (instanceable = true; references = </Kit>) {}
        } }
        def "Near" (references = </Set/Deep>) {}
        def "Far" { def "Away" { def "Still" (references = </Set>) {} } }"#,
    );
    assert_eq!(colours(&imported.scene), [Vec3::X, Vec3::Y, Vec3::Z, Vec3::X].repeat(2));
}

#[test]
fn a_point_instancer_places_its_prototypes() {
    let imported = stage(
        r#"def PointInstancer "I" (append inactiveIds = [14]) {
            rel prototypes = [</I/Kit/Raised>, </I/Kit/Plain>]
            int[] protoIndices = [0, 1, 0, 1, 1]
            int64[] ids = [10, 11, 12, 13, 14]
            int64[] invisibleIds = [13]
            point3f[] positions = [(1, 0, 0), (2, 0, 0), (3, 0, 0), (4, 0, 0), (5, 0, 0)]
            float3[] scales = [(1, 1, 1), (1, 1, 1), (2, 2, 2), (1, 1, 1), (1, 1, 1)]
            quath[] orientations = [(1, 0, 0, 0), (1, 0, 0, 0), (0.7071, 0.7071, 0, 0), (1, 0, 0, 0), (1, 0, 0, 0)]
            over "Kit" {
                def Mesh "Raised" { $SQUARE; double3 xformOp:translate = (0, 1, 0); uniform token[] xformOpOrder = ["xformOp:translate"]; }
                def Cube "Plain" {}
            }
        }"#,
    );
    assert_near(&origins(&imported.scene), &[[1., 1., 0.], [3., 0., 2.], [2., 0., 0.]]);
    assert_eq!(imported.scene.meshes().len(), 2);
}

#[test]
fn only_visible_prims_for_rendering_are_shown() {
    let imported = stage(
        r#"def Cube "Shown" { uniform token purpose = "render"; }
        def Xform "Hidden" { token visibility = "invisible"; def Cube "C" { token visibility = "inherited"; }; def Camera "Eye" {} }
        def Xform "Proxy" { uniform token purpose = "proxy"; def Cube "C" {} }
        def Cube "Guide" { uniform token purpose = "guide"; }
        def Cube "Off" (active = false) {}
        over Cube "Over" {}
        def HermiteCurves "Hair" {}"#,
    );
    assert_eq!(Vec::from_iter(imported.scene.instances().map(|(_, own)| &*own.name)), ["Shown"]);
    assert_eq!(imported.scene.cameras()[0].name, "Eye");
    assert_warns(&imported, &["prims of the type HermiteCurves were left out"]);
    assert_warns(
        &stage(r#"def Cube "C" { uniform token purpose = "proxy"; }"#),
        &["only proxy geometry"],
    );
}

#[test]
fn transform_operations_apply_in_their_order() {
    for (operations, order, corner) in [
        ("float3 xformOp:rotateXYZ = (90, 0, 90)", r#""xformOp:rotateXYZ""#, [10., -1., -1.]),
        ("float3 xformOp:rotateZYX = (90, 0, 90)", r#""xformOp:rotateZYX""#, [11., 0., -1.]),
        (
            "quatf xformOp:orient = (0, 0, 1, 0); half xformOp:scaleX = 3",
            r#""xformOp:orient", "xformOp:scaleX""#,
            [13., -1., 0.],
        ),
        (
            "float3 xformOp:translate:pivot = (1, 0, 0); double xformOp:rotateZ = 90",
            r#""xformOp:translate:pivot", "xformOp:rotateZ", "!invert!xformOp:translate:pivot""#,
            [12., -2., 0.],
        ),
        (
            "matrix4d xformOp:transform = ((1, 1, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 5, 1))",
            r#""!resetXformStack!", "xformOp:transform""#,
            [-1., -2., 5.],
        ),
    ] {
        let imported = stage(&format!(
            r#"def Xform "X" {{ double xformOp:translateX = 10; uniform token[] xformOpOrder = ["xformOp:translateX"]
                def Mesh "M" {{ $SQUARE; {operations}; uniform token[] xformOpOrder = [{order}]; }} }}"#
        ));
        assert_near(&vertices(&imported.scene)[0][..1], &[corner]);
    }
}
