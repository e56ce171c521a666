//! Stages that are wrong, too large or damaged.

use super::animation::SKINNED;
use super::materials::{image, shaded};
use super::*;
use crate::damage::{opens, survives};
use crate::samples::*;
use crate::support::Folder;

/// Each level has ten prims that refer to the next.
fn multiplying(metadata: &str) -> String {
    let level = |level: usize| {
        let prims = (0..10)
            .map(|n| format!(r#"def "P{n}" ({metadata}; references = </L{}>) {{}};"#, level + 1));
        format!(r#"class "L{level}" {{ {} }};"#, String::from_iter(prims))
    };
    layer(
        &(String::from_iter((0..9).map(level))
            + r#"class "L9" { def Cube "C" {} }; def "All" (references = </L0>) {}"#),
    )
}

#[test]
fn wrong_stages_are_refused_with_their_cause() {
    let mesh = |from: &str, to: &str| {
        open("a.usda", layer(&format!(r#"def Mesh "M" {{ {} }}"#, SQUARE.replace(from, to))))
    };
    let cycle = shaded(
        "float inputs:ior.connect = </M.inputs:a>",
        "float inputs:a.connect = </M.inputs:a>",
    );
    let own_prototype = r#"def PointInstancer "I" { rel prototypes = </I>; int[] protoIndices = [0]; point3f[] positions = [(0, 0, 0)]; }"#;
    let whole = binary(&layer(SKINNED));
    assert_refused([
        (open("a.usd", "<html>"), "this is not a USD file"),
        (open("a.usda", layer("def Mesh {")), "a.usda: line 6: cannot read 'def Mesh {'"),
        (open("a.usda", layer(r#"def "A" (references = </B}>) {}"#)), "is not a path"),
        (open("a.usda", layer(r#"def "A}" { def Cube "B" {} }"#)), "is not a path"),
        (open("a.usdc", &whole[..whole.len() / 2]), "it is damaged or cut short"),
        (open("a.usdz", package(&[("p.png", vec![1])])), "it holds no USD layer"),
        (open("a.usdz", package(&[("b.usdc", whole[..99].into())])), "b.usdc: it is damaged"),
        (
            open("a.usda", layer(r#"def "A" (references = @b.usda@) {}"#)),
            "no meshes, shapes, points, curves or volumes to show; the layer 'b.usda'",
        ),
        (open("a.usda", layer(r#"def "A" (references = @https://b/c.usda@) {}"#)), "is a URL"),
        (
            open(
                "a.usda",
                layer(r#"def "A" (references = </B>) {}; def "B" (references = </A>) {}"#),
            ),
            "cycle",
        ),
        (open("a.usda", layer_with("metersPerUnit = 0", "")), "its metersPerUnit is 0"),
        (mesh("2, 3]", "2, 4]"), "/M was left out: index 4 is past its 4 points"),
        (mesh("[4]", "[5]"), "/M was left out: its faces have 5 corners, but it lists 4"),
        (open("a.usda", cycle), "form a cycle"),
        (open("a.usda", layer(own_prototype)), "/I: it is one of its own prototypes"),
    ]);
}

#[test]
fn stages_past_a_limit_are_refused() {
    let nested = r#"def "A" {;"#.repeat(5000) + &"};".repeat(5000);
    let spinning = r#"def Cube "C" { float xformOp:rotateX.timeSamples = { 0: 0, 1: 1e30 }; uniform token[] xformOpOrder = ["xformOp:rotateX"]; }"#;
    let chain = String::from_iter(
        (0..200).map(|n| format!(r#"class "L{n}" (references = </L{}>) {{}};"#, n + 1)),
    );
    let deep = format!(r#"def "A" (references = <{}>) {{}}"#, "/B".repeat(5000));
    let all = r#"def "All" (references = </L0>) {}"#;
    let endless = |path: &str| Ok(layer_with(&format!("subLayers = [@x{path}@]"), "").into_bytes());
    assert_refused([
        (open("a.usda", multiplying("")), "prims are past the limit"),
        (open("a.usda", multiplying("instanceable = true")), "instances are past the limit"),
        (open("a.usda", layer(&nested)), "nested brackets are past the limit"),
        (open("a.usda", layer(spinning)), "keys in one transform are past the limit"),
        (open("a.usda", layer(&(chain + all))), "no meshes"),
        (open("a.usda", layer(&deep)), "nested prims are past the limit"),
        (
            import::from_bytes(
                "a.usda",
                &endless("a.usda").unwrap(),
                &endless,
                &Options::default(),
            ),
            "nested layers are past the limit",
        ),
    ]);
}

#[test]
fn nothing_leads_out_of_a_package() {
    let folder = Folder::new();
    folder.write("secret.png", png(1, &[[9; 4]]));
    let absolute = folder.path("secret.png").display().to_string();
    for path in ["../secret.png", "secret.png", &absolute] {
        let text = shaded(
            "color3f inputs:diffuseColor.connect = </M/T.outputs:rgb>",
            &image("T", path, ""),
        );
        folder.write("a.usdz", package(&[("b.usda", text.into())]));
        let imported = import::load(folder.path("a.usdz"), &Options::default()).unwrap();
        assert_warns(&imported, &["it is not in the archive"]);
        assert_eq!(imported.files.len(), 1);
    }
}

#[test]
fn damaged_stages() {
    let others = r#"def PointInstancer "I" { rel prototypes = </I/C>; int[] protoIndices = [0]; point3f[] positions = [(1, 2, 3)]
        def Mesh "C" { int[] faceVertexCounts = [3, 3]; int[] faceVertexIndices = [0, 1, 2, 2, 1, 3]; uniform token subdivisionScheme = "loop"
            point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 1)]; int[] creaseIndices = [1, 2]; int[] creaseLengths = [2]; float[] creaseSharpnesses = [2]; } }
        def SphereLight "L" { float inputs:radius = 2; }; def Camera "Eye" { float focalLength = 35; }"#;
    let text = layer(&format!("{SKINNED}; {others}; {}", paint("Red", "", "1, 0, 0")));
    survives(text.as_bytes(), |bytes| opens("a.usda", bytes, &[]));
    survives(&binary(&text), |bytes| opens("a.usdc", bytes, &[]));
    survives(&package(&[("b.usda", layer(r#"def Cube "C" {}"#).into())]), |bytes| {
        opens("a.usdz", bytes, &[])
    });
}
