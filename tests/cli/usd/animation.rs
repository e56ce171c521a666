//! Time samples, skeletons and blend shapes.

use rayfront::Projection;

use super::*;
use crate::samples::*;

/// The square's top edge follows a joint that rises by 2, and a blend shape pushes a corner out by 4.
pub const SKINNED: &str = r#"def SkelRoot "R" { rel skel:skeleton = </R/Bones>
    def Mesh "M" { $SQUARE
        uniform token[] skel:joints = ["hip/arm", "hip"]
        int[] primvars:skel:jointIndices = [1, 1, 0, 0] (elementSize = 1; interpolation = "vertex")
        float[] primvars:skel:jointWeights = [1, 1, 1, 1] (elementSize = 1; interpolation = "vertex")
        matrix4d primvars:skel:geomBindTransform = ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (10, 0, 0, 1))
        uniform token[] skel:blendShapes = ["bulge"]; rel skel:blendShapeTargets = </R/M/Bulge>
        def BlendShape "Bulge" { uniform vector3f[] offsets = [(0, 0, 4)]; uniform int[] pointIndices = [1]; }
    }
    def Skeleton "Bones" { token visibility = "invisible"; rel skel:animationSource = </R/Bones/Wave>
        uniform token[] joints = ["hip", "hip/arm"]
        uniform matrix4d[] bindTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)), ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 1, 0, 1))]
        def SkelAnimation "Wave" { uniform token[] joints = ["hip/arm"]
            float3[] translations.timeSamples = { 0: [(0, 1, 0)], 2: [(0, 3, 0)] }
            quatf[] rotations = [(1, 0, 0, 0)]; half3[] scales = [(1, 1, 1)]
            uniform token[] blendShapes = ["other", "bulge"]
            float[] blendShapeWeights.timeSamples = { 0: [1, 0], 2: [1, 1] }
        }
    }
}"#;

fn posed(imported: &Imported, seconds: f64) -> Scene {
    let mut scene = imported.scene.clone();
    imported.animation.as_ref().unwrap().pose(&mut scene, seconds).unwrap();
    scene
}

#[test]
fn time_begins_at_the_start_and_whole_turns_are_made() {
    let text = layer_with(
        "metersPerUnit = 1; timeCodesPerSecond = 10; startTimeCode = 100; endTimeCode = 140",
        r#"def Xform "X" { float xformOp:rotateZ.timeSamples = { 90: -90, 150: 450 }; double xformOp:translateX = 2
            uniform token[] xformOpOrder = ["xformOp:rotateZ", "xformOp:translateX"]; def Cube "C" {} }"#,
    );
    for imported in [open("a.usda", &text).unwrap(), open("a.usdc", binary(&text)).unwrap()] {
        assert_eq!(imported.animation.as_ref().unwrap().duration(), 4.0);
        assert_near(&origins(&imported.scene), &[[2.0, 0.0, 0.0]]);
        for (seconds, origin) in
            [(1.0, [0., 2., 0.]), (2.0, [-2., 0., 0.]), (3.5, [2f64.sqrt(), -(2f64.sqrt()), 0.])]
        {
            assert_near(&origins(&posed(&imported, seconds)), &[origin]);
        }
    }
}

#[test]
fn each_copy_of_a_moving_prim_moves_and_keeps_its_offset_in_time() {
    let imported = stage(
        r#"class "Kit" { def Cube "C" { double xformOp:translateY.timeSamples = { 0: 0, 4: 4 }; uniform token[] xformOpOrder = ["xformOp:translateY"]; } }
        def "A" (instanceable = true; references = </Kit>) {}
        def "B" (instanceable = true; references = </Kit>) { double xformOp:translateX = 5; uniform token[] xformOpOrder = ["xformOp:translateX"]; }
        def "Late" (references = </Kit> (offset = 2)) {}"#,
    );
    assert_near(&origins(&posed(&imported, 3.0)), &[[0., 3., 0.], [5., 3., 0.], [0., 1., 0.]]);
}

#[test]
fn skins_and_blend_shapes_deform() {
    let imported = stage(SKINNED);
    assert_warns(&imported, &[]);
    assert_near(
        &vertices(&imported.scene)[0],
        &[[9., -1., 0.], [11., -1., 0.], [11., 1., 0.], [9., 1., 0.]],
    );
    assert_near(
        &vertices(&posed(&imported, 1.0))[0],
        &[[9., -1., 0.], [11., -1., 2.], [11., 2., 0.], [9., 2., 0.]],
    );
    let smooth = stage(&SKINNED.replace("$SQUARE", &SQUARE.replace("none", "catmullClark")));
    assert_near(&[posed(&smooth, 1.0).bounds().max], &[[11.0, 2.0, 2.0]]);
}

#[test]
fn points_visibility_lenses_and_lamps_change() {
    let imported = stage(
        r#"def Mesh "M" { int[] faceVertexCounts = [3]; int[] faceVertexIndices = [0, 1, 2]; uniform token subdivisionScheme = "none"
            point3f[] points.timeSamples = { 0: [(0, 0, 0), (1, 0, 0), (0, 1, 0)], 1: [(0, 0, 2), (1, 0, 0), (0, 1, 0)], 3: [(0, 0, 8), (1, 0, 0), (0, 1, 0)] }
            token visibility.timeSamples = { 0: "inherited", 4: "invisible" }
            color3f[] primvars:displayColor.timeSamples = { 0: [(1, 0, 0)], 1: [(0, 1, 0)] }; }
        def Camera "Eye" { float focalLength.timeSamples = { 0: 50, 2: 10 }; float verticalAperture = 20; }
        def RectLight "L" { float inputs:intensity.timeSamples = { 0: 1, 4: 5 }; }"#,
    );
    assert_warns(&imported, &["the animation of primvars:displayColor was left out"]);
    let scene = posed(&imported, 2.0);
    assert_near(&vertices(&scene)[0][..1], &[[0.0, 0.0, 5.0]]);
    assert_eq!(
        scene.cameras()[0].projection,
        Projection::Perspective { fov: std::f32::consts::FRAC_PI_2 }
    );
    assert_eq!(scene.lights().next().unwrap().1.intensity, Vec3::splat(3.0));
    assert_eq!(origins(&posed(&imported, 4.0)), []);
}

#[test]
fn an_instancers_points_move_and_vanish() {
    let imported = stage(
        r#"def PointInstancer "I" { rel prototypes = </I/C>; def Cube "C" {}; int[] protoIndices = [0, 0]
            point3f[] positions.timeSamples = { 0: [(0, 0, 0), (4, 0, 0)], 2: [(0, 2, 0), (4, 0, 0)] }
            int64[] invisibleIds.timeSamples = { 0: [], 2: [1] }; }"#,
    );
    assert_near(&origins(&posed(&imported, 1.0)), &[[0., 1., 0.], [4., 0., 0.]]);
    assert_near(&origins(&posed(&imported, 2.0)), &[[0., 2., 0.]]);
}
