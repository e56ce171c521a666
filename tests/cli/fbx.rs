//! FBX files, written here as text and turned into binary.

use base64::Engine;
use rayfront::glam::{DVec3, Vec2, Vec3};
use rayfront::import::{self, Imported, Options};
use rayfront::{AlphaMode, Geometry, LightKind, Projection, Result, TextureSlot};

use crate::damage::{opens, survives};
use crate::samples::*;

/// FBX counts time in these.
const SECOND: i64 = 46_186_158_000;
const BLENDER: &str = "Blender (stable FBX IO) - 4.2.0 - 5.12.3";
/// It sees a height of 1 at a distance of 1.
const LENS: &str =
    "ApertureMode=3; FocalLength=25.4; FilmWidth=2; FilmHeight=1; AspectWidth=2; AspectHeight=1";
/// A square of side 1 in the XY plane, with a corner at the origin.
const SQUARE: [f64; 12] = [0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0.];

/// A file in metres with +Y up, unless `settings` say otherwise. Objects are numbered from 1.
#[derive(Clone, Default)]
struct File {
    creator: &'static str,
    settings: String,
    objects: Vec<String>,
    connections: String,
}

/// Properties from `Name=1,2,3; Other="text"`.
fn properties(list: &str) -> String {
    let entries = list.split(';').filter_map(|entry| entry.trim().split_once('='));
    let lines = entries.map(|(name, value)| format!("P: \"{name}\", \"\", \"\", \"A\", {value}\n"));
    format!("Properties70: {{\n{}}}\n", lines.collect::<String>())
}

fn array(name: &str, values: &[impl std::fmt::Debug]) -> String {
    let words: Vec<_> = values.iter().map(|value| format!("{value:?}")).collect();
    format!("{name}: *{} {{\na: {}\n}}\n", words.len(), words.join(","))
}

/// A layer element, such as `UV`, with a value for each corner or face.
fn layer(kind: &str, index: usize, mapping: &str, values: &str) -> String {
    format!(
        "LayerElement{kind}: {index} {{\nName: \"set{index}\"\n\
         MappingInformationType: \"{mapping}\"\nReferenceInformationType: \"Direct\"\n{values}}}\n"
    )
}

fn uvs(index: usize, scale: f64) -> String {
    let values = [0., 0., 1., 0., 1., 1., 0., 1.].map(|value| value * scale);
    layer("UV", index, "ByPolygonVertex", &array("UV", &values))
}

impl File {
    /// `head` is the class, the name and the kind. `parent` is an object, or 0 for the root.
    fn add(&mut self, head: [&str; 3], body: &str, parent: Option<usize>) -> usize {
        let ([class, name, kind], id) = (head, self.objects.len() + 1);
        self.objects.push(format!("{class}: {id}, \"{class}::{name}\", \"{kind}\" {{\n{body}}}\n"));
        parent.into_iter().for_each(|parent| self.connect(id, parent, ""));
        id
    }

    fn connect(&mut self, from: usize, to: usize, property: &str) {
        self.connections += &match property {
            "" => format!("C: \"OO\", {from}, {to}\n"),
            _ => format!("C: \"OP\", {from}, {to}, \"{property}\"\n"),
        };
    }

    fn node(&mut self, name: &str, list: &str, parent: usize) -> usize {
        self.add(["Model", name, "Null"], &properties(list), Some(parent))
    }

    fn mesh(&mut self, node: usize, points: &[f64], corners: &[i32], layers: &str) -> usize {
        let body = array("Vertices", points) + &array("PolygonVertexIndex", corners) + layers;
        self.add(["Geometry", "", "Mesh"], &body, Some(node))
    }

    /// Returns the node and its mesh.
    fn square(&mut self, list: &str, parent: usize) -> (usize, usize) {
        let node = self.node("square", list, parent);
        (node, self.mesh(node, &SQUARE, &[0, 1, 2, -4], &(uvs(0, 1.0) + &uvs(1, 2.0))))
    }

    fn with_square(list: &str) -> Self {
        let mut file = Self::default();
        file.square(list, 0);
        file
    }

    fn material(&mut self, node: usize, model: &str, list: &str) -> usize {
        let body = format!("ShadingModel: \"{model}\"\n{}", properties(list));
        self.add(["Material", model, ""], &body, Some(node))
    }

    fn texture(&mut self, material: usize, property: &str, path: &str, list: &str) -> usize {
        let body = format!("RelativeFilename: \"{path}\"\n{}", properties(list));
        let texture = self.add(["Texture", "", ""], &body, None);
        self.connect(texture, material, property);
        texture
    }

    fn attribute(&mut self, kind: &str, node: &str, list: &str) -> (usize, usize) {
        let node = self.node(kind, node, 0);
        (node, self.add(["NodeAttribute", "", kind], &properties(list), Some(node)))
    }

    /// Returns its layer.
    fn take(&mut self, name: &str, [start, stop]: [i64; 2]) -> usize {
        let times = format!("LocalStart={}; LocalStop={}", start * SECOND, stop * SECOND);
        let times = properties(&times).replace("\"\", \"\", \"A\"", "\"KTime\", \"Time\", \"\"");
        let stack = self.add(["AnimationStack", name, ""], &times, None);
        self.add(["AnimationLayer", "", ""], "", Some(stack))
    }

    /// Linear keys for a property's first number, one a second from 0.
    fn animate(&mut self, layer: usize, target: usize, property: &str, values: &[f64]) -> usize {
        let node = self.add(["AnimationCurveNode", "", ""], &properties("d|X=0"), Some(layer));
        self.connect(node, target, property);
        let times: Vec<_> = (0..values.len() as i64).map(|key| key * SECOND).collect();
        let body = [
            array("KeyTime", &times),
            array("KeyValueFloat", values),
            array("KeyAttrFlags", &[4]),
            array("KeyAttrDataFloat", &[0.0; 4]),
            array("KeyAttrRefCount", &[values.len()]),
        ];
        let curve = self.add(["AnimationCurve", "", ""], &body.concat(), None);
        self.connect(curve, node, "d|X");
        curve
    }

    fn text(&self) -> String {
        let axes = "UpAxis=1; UpAxisSign=1; FrontAxis=2; FrontAxisSign=1; CoordAxis=0; \
                    CoordAxisSign=1; UnitScaleFactor=100.0";
        let is_kept = |entry: &&str| {
            !self.settings.contains(&entry.trim()[..=entry.trim().find('=').unwrap()])
        };
        let settings = Vec::from_iter(axes.split(';').filter(is_kept).chain([&*self.settings]));
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n\
             Creator: \"{}\"\n}}\nGlobalSettings: {{\n{}}}\nObjects: {{\n{}}}\nConnections: {{\n{}}}\n",
            self.creator,
            properties(&settings.join(";")),
            self.objects.concat(),
            self.connections
        )
    }

    fn binary(&self) -> Vec<u8> {
        let mut bytes = b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0".to_vec();
        write_records(&mut self.text().lines().skip(1), &mut bytes);
        bytes
    }

    fn open(&self) -> Imported {
        open("a.fbx", self.text()).unwrap()
    }

    fn open_clip(&self, clip: &str) -> Result<Imported> {
        let mut options = Options::default();
        options.clip = Some(clip.into());
        import::from_bytes("a.fbx", self.text().as_bytes(), &|_| unreachable!(), &options)
    }
}

/// Up to the line that closes their parent.
fn write_records(lines: &mut dyn Iterator<Item = &str>, bytes: &mut Vec<u8>) {
    let word = |number: usize| (number as u32).to_le_bytes();
    let number = |text: &str| match text.trim().parse::<i64>() {
        Ok(integer) => (b'L', integer.to_le_bytes()),
        Err(_) => (b'D', text.trim().parse::<f64>().unwrap().to_le_bytes()),
    };
    while let Some((name, rest)) = lines.next().and_then(|line| line.split_once(": ")) {
        let (mut values, mut has_children) = (Vec::new(), rest.ends_with('{'));
        for value in rest.trim_end_matches('{').split(',').map(str::trim).filter(|v| !v.is_empty())
        {
            values.push(if value.starts_with('*') {
                let numbers = Vec::from_iter(lines.next().unwrap()[3..].split(',').map(number));
                has_children = lines.next().is_none();
                let head = [word(numbers.len()), word(0), word(8 * numbers.len())].concat();
                let data = numbers.iter().flat_map(|number| number.1).collect();
                [vec![numbers[0].0.to_ascii_lowercase()], head, data].concat()
            } else if value.starts_with('"') {
                let text = Vec::from_iter(value.trim_matches('"').rsplit("::")).join("\0\x01");
                [b"S", &word(text.len())[..], text.as_bytes()].concat()
            } else {
                [&[number(value).0], &number(value).1[..]].concat()
            });
        }
        let start = bytes.len();
        bytes.extend([word(0), word(values.len()), word(values.concat().len())].concat());
        bytes.extend([&[name.len() as u8], name.as_bytes(), &values.concat()].concat());
        if has_children {
            write_records(lines, bytes);
        }
        let end = word(bytes.len());
        bytes[start..start + 4].copy_from_slice(&end);
    }
    bytes.extend([0; 13]);
}

/// The world positions of all instances' vertices.
fn points(imported: &Imported) -> Vec<DVec3> {
    let mut points = Vec::new();
    for (_, instance) in imported.scene.instances() {
        let Geometry::Mesh(mesh) = instance.geometry else { unreachable!() };
        let own = imported.scene.mesh(mesh).parts().iter().flat_map(|part| &part.positions);
        points.extend(own.map(|point| instance.transform.transform_point3(point.as_dvec3())));
    }
    points
}

/// Of the first square, the corner that is at (1, 1, 0) in its own space.
#[track_caller]
fn assert_corner(imported: &Imported, wanted: [f64; 3]) {
    let corner = points(imported)[2];
    assert!(corner.abs_diff_eq(wanted.into(), 1e-5), "{corner}");
}

fn posed(imported: &Imported, seconds: f64) -> Imported {
    let mut posed = imported.clone();
    imported.animation.as_ref().unwrap().pose(&mut posed.scene, seconds).unwrap();
    posed
}

#[test]
fn units_and_axes_become_metres_with_y_up() {
    let z_up = "UpAxis=2; FrontAxis=1; FrontAxisSign=-1; UnitScaleFactor=2.54";
    let left_handed = "FrontAxisSign=-1";
    for (settings, corner) in [
        ("UnitScaleFactor=1.0", [0.01, 0.01, 0.03]),
        (z_up, [0.0254, 0.0762, -0.0254]),
        (left_handed, [1.0, 1.0, -3.0]),
    ] {
        let file = File { settings: settings.into(), ..File::with_square("Lcl Translation=0,0,3") };
        for bytes in [file.text().into(), file.binary()] {
            let imported = open("a.fbx", bytes).unwrap();
            assert_corner(&imported, corner);
            assert_warns(&imported, &[]);
        }
    }
}

#[test]
fn pivots_geometric_transforms_and_inherit_modes() {
    let turned = File::with_square("RotationPivot=1,0,0; Lcl Rotation=0,0,90");
    assert_corner(&turned.open(), [0.0; 3]);

    // A geometric transform moves the node's own mesh, and not its children.
    let mut file = File::default();
    let (parent, _) = file.square("GeometricTranslation=0,0,5", 0);
    file.square("", parent);
    let imported = file.open();
    let mut depths: Vec<_> = points(&imported).iter().step_by(4).map(|point| point.z).collect();
    depths.sort_by(f64::total_cmp);
    assert_eq!(depths, [0.0, 5.0]);
    assert!(imported.scene.instances().all(|(_, instance)| instance.name == "square"));

    for (mode, corner) in [(1, [4.0, 2.0, 0.0]), (2, [3.0, 1.0, 0.0])] {
        let mut file = File::default();
        let parent = file.node("parent", "Lcl Scaling=2,2,2", 0);
        file.square(&format!("InheritType={mode}; Lcl Translation=1,0,0"), parent);
        assert_corner(&file.open(), corner);
    }
}

#[test]
fn nodes_share_a_mesh_unless_their_materials_differ() {
    let mut file = File::default();
    let (_, mesh) = file.square("", 0);
    let [copy, painted] = ["copy", "painted"].map(|name| file.node(name, "", 0));
    [copy, painted].into_iter().for_each(|node| file.connect(mesh, node, ""));
    file.material(painted, "lambert", "DiffuseColor=1,0,0");
    let scene = file.open().scene;
    assert_eq!((scene.instances().len(), scene.meshes().len()), (3, 2));
}

#[test]
fn a_concave_face_keeps_its_area_and_each_face_its_material() {
    let mut file = File::default();
    let node = file.node("dart", "", 0);
    let dart = [4., 0., 0., 1., 1., 0., 0., 4., 0., 0., 0., 0., 0., 0., 1.];
    let slots = layer("Material", 0, "ByPolygon", &array("Materials", &[1, 0]));
    file.mesh(node, &dart, &[0, 1, 2, -4, 0, 3, -5], &slots);
    ["lambert", "phong"].into_iter().for_each(|model| _ = file.material(node, model, ""));
    let imported = file.open();
    assert_eq!(area_normals(&imported).iter().map(|normal| normal.length()).sum::<f32>(), 4.0);
    let parts = imported.scene.meshes().next().unwrap().1.parts().iter();
    let names: Vec<_> = parts.map(|part| &imported.scene.material(part.material).name).collect();
    assert_eq!(names, ["phong", "lambert"]);
}

#[test]
fn vertex_colours_replace_only_a_grey() {
    for (diffuse, shows) in [("0.5,0.5,0.5", true), ("0,0,1", false)] {
        let mut file = File::default();
        let node = file.node("square", "", 0);
        let colours =
            layer("Color", 0, "ByPolygonVertex", &array("Colors", &[1., 0.5, 0., 0.].repeat(4)));
        file.mesh(node, &SQUARE, &[0, 1, 2, -4], &colours);
        file.material(node, "lambert", &format!("DiffuseColor={diffuse}"));
        let imported = file.open();
        let colour = part(&imported).colours.first().map_or(Vec3::ONE, |colour| colour.truncate());
        let wanted = if shows { Vec3::new(1.0, 0.214, 0.0) } else { Vec3::Z };
        assert!((colour * material(&imported).base_colour).abs_diff_eq(wanted, 1e-3));
    }
}

fn shaded(creator: &'static str, model: &str, list: &str) -> rayfront::Material {
    let mut file = File { creator, ..File::with_square("") };
    file.material(1, model, list);
    material(&open("a.fbx", file.binary()).unwrap()).clone()
}

#[test]
fn each_programs_materials() {
    let phong = "DiffuseColor=1,0.5,0; DiffuseFactor=0.5; SpecularColor=1,1,1; SpecularFactor=0.25; \
                 ShininessExponent=25; ReflectionFactor=0.75; EmissiveColor=0,1,0; EmissiveFactor=2";
    let maya = shaded("", "phong", phong);
    assert_eq!((maya.base_colour, maya.emission), (Vec3::new(0.5, 0.25, 0.0), 2.0 * Vec3::Y));
    assert_eq!((maya.metallic, maya.specular, maya.alpha), (0.0, 0.5, 1.0));
    assert!((maya.roughness - (2f32 / 27.0).powf(0.25)).abs() < 1e-6);
    let blender = shaded(BLENDER, "phong", &format!("{phong}; TransparencyFactor=0.25"));
    assert_eq!((blender.metallic, blender.roughness, blender.specular), (0.75, 0.5, 1.0));
    assert_eq!((blender.alpha, blender.alpha_mode), (0.75, AlphaMode::Blend));

    // Maya's factor is always 1, and its colour says how clear the material is.
    let opaque = shaded("", "lambert", "TransparencyFactor=1; TransparentColor=0,0,0");
    assert_eq!((opaque.alpha, opaque.specular), (1.0, 0.0));
    assert_eq!(shaded("", "phong", &format!("{phong}; Opacity=0.25")).transmission, 0.75);

    let physical = "base_color=0,1,0; base_weight=0.5; metalness=0.25; roughness=0.25; \
                    roughness_inv=1; coating=1; transparency=0.5; trans_color=1,1,1; trans_ior=1.25";
    let list = physical.split(';').map(|entry| format!("3dsMax|Parameters|{};", entry.trim()));
    let class = "3dsMax|ClassIDa=1030429932; 3dsMax|ClassIDb=-559038463;".to_owned();
    let max = shaded("", "unknown", &(class + &list.collect::<String>()));
    assert_eq!((max.metallic, max.roughness, max.clearcoat, max.ior), (0.25, 0.75, 1.0, 1.25));
    assert_eq!((max.base_colour, max.transmission), (Vec3::new(0.5, 0.75, 0.5), 0.5));
    assert!(max.volume.is_some());
}

#[test]
fn mayas_shaders_are_known_by_their_implementation() {
    let standard =
        "Maya|baseColor=1,0,0; Maya|base=0.5; Maya|specularRoughness=0.25; Maya|metalness=1";
    let stingray = "Maya|base_color=0.5,0,0; Maya|roughness=0.25; Maya|metallic=1";
    for (api, list) in [("ARNOLD_SHADER_ID", standard), ("SFX_PBS_SHADER", stingray)] {
        let mut file = File::with_square("");
        let source = file.material(1, "unknown", list);
        let shader = file.add(
            ["Implementation", "", ""],
            &properties(&format!("RenderAPI=\"{api}\"")),
            None,
        );
        file.connect(source, shader, "");
        let names = list.split(';').map(|entry| entry.trim().split_once('=').unwrap().0);
        let entry = |name: &str| {
            format!(
                "Entry: \"{name}\", \"FbxPropertyEntry\", \"{}\", \"FbxSemanticEntry\"\n",
                &name[5..]
            )
        };
        file.add(["BindingTable", "", ""], &names.map(entry).collect::<String>(), Some(shader));
        let imported = file.open();
        let found = material(&imported);
        assert_eq!(
            (found.base_colour, found.roughness, found.metallic),
            (Vec3::X / 2.0, 0.25, 1.0)
        );
    }
}

fn textured(path: &str, list: &str) -> (File, usize) {
    let mut file = File::with_square("");
    let material = file.material(1, "phong", "DiffuseColor=0,0,0");
    let texture = file.texture(material, "DiffuseColor", path, list);
    (file, texture)
}

#[test]
fn textures_are_embedded_beside_the_file_or_missing() {
    let (pixel, path) = ([[9, 8, 7, 255]], "C:\\art\\maps\\wood.png");
    let (mut file, texture) = textured(path, "");
    for place in ["wood.png", "maps/wood.png", "a.fbm/wood.png", "../textures/wood.png"] {
        let imported = open_with("a.fbx", file.text(), &[(place, png(1, &pixel))]).unwrap();
        assert_eq!(texels(&imported, TextureSlot::BaseColour), pixel, "{place}");
        assert_eq!(material(&imported).base_colour, Vec3::ONE);
    }
    let missing = file.open();
    assert_warns(&missing, &["wood.png' was left out"]);
    assert_eq!(material(&missing).base_colour, Vec3::splat(0.6));

    let content = base64::prelude::BASE64_STANDARD.encode(png(1, &pixel));
    let body = format!("RelativeFilename: \"{path}\"\nContent: , \"{content}\"\n");
    file.add(["Video", "", "Clip"], &body, Some(texture));
    assert_eq!(texels(&file.open(), TextureSlot::BaseColour), pixel);
}

#[test]
fn textures_have_a_uv_set_a_transform_and_an_opacity() {
    let (mut file, texture) =
        textured("a", "UVSet=\"set1\"; Scaling=2,3,1; Translation=0.5,0.25,0");
    file.texture(texture - 1, "TransparentColor", "b", "");
    let files = [("a", png(1, &[[9, 8, 7, 255]])), ("b", png(1, &[[64, 64, 64, 255]]))];
    let imported = open_with("a.fbx", file.text(), &files).unwrap();
    assert_eq!(texels(&imported, TextureSlot::BaseColour), [[9, 8, 7, 64]]);
    let placed = material(&imported).textures[&TextureSlot::BaseColour];
    let uv = part(&imported).uvs[placed.uv_set as usize][2];
    // (2, 2) becomes (4.5, 6.25), and then v runs down.
    assert_eq!(placed.transform.transform_point2(uv), Vec2::new(4.5, -5.25));
}

#[test]
fn a_camera_looks_along_x_or_at_its_target_and_zooms() {
    let mut file = File::with_square("");
    let (node, camera) = file.attribute("Camera", "Lcl Translation=0,0,5", LENS);
    let view = |imported: &Imported| {
        let camera = &imported.scene.cameras()[0];
        assert!(matches!(camera.projection, Projection::Perspective { .. }));
        (camera.orientation * DVec3::NEG_Z, camera.view_height())
    };
    let (forward, height) = view(&file.open());
    assert!(
        forward.abs_diff_eq(DVec3::X, 1e-6) && (height - 1.0).abs() < 1e-5,
        "{forward} {height}"
    );

    let (target, take) = (file.node("target", "", 0), file.take("pan", [0, 1]));
    file.connect(target, node, "LookAtProperty");
    file.animate(take, target, "Lcl Translation", &[0.0, -5.0]);
    file.animate(take, camera, "FocalLength", &[25.4, 50.8]);
    let imported = file.open();
    assert!(view(&imported).0.abs_diff_eq(DVec3::NEG_Z, 1e-6));
    let (forward, height) = view(&posed(&imported, 1.0));
    let wanted = DVec3::new(-1.0, 0.0, -1.0).normalize();
    assert!(forward.abs_diff_eq(wanted, 1e-5) && (height - 0.5).abs() < 1e-5, "{forward} {height}");
}

#[test]
fn lights_shine_down_with_their_exporters_meaning() {
    use std::f32::consts::PI;
    let spot = "LightType=2; DecayType=2; Intensity=200; InnerAngle=30; OuterAngle=90";
    for (creator, list, intensity, warnings) in [
        (BLENDER, "LightType=1; Intensity=200", 2.0, &[][..]),
        (BLENDER, spot, 2.0 / (4.0 * PI), &[]),
        ("", "LightType=1; Intensity=200", 2.0 * PI, &[]),
        ("", spot, 2.0 * PI, &[]),
        // It is 3 m from the middle of the square.
        ("", "LightType=0; DecayType=0; Intensity=200", 2.0 * PI * 9.0, &["square of distance"]),
    ] {
        let mut file = File { creator, ..File::with_square("") };
        file.attribute("Light", "Lcl Translation=0.5,0.5,3", list);
        let imported = open("a.fbx", file.binary()).unwrap();
        let light = imported.scene.lights().next().unwrap().1;
        assert!((light.intensity.x / intensity - 1.0).abs() < 1e-5, "{list}: {light:?}");
        assert!(light.direction.abs_diff_eq(Vec3::NEG_Y, 1e-6), "{light:?}");
        let cone =
            LightKind::Spot { inner_angle: 15f32.to_radians(), outer_angle: 45f32.to_radians() };
        assert_eq!(light.kind == cone, list == spot);
        assert_warns(&imported, warnings);
    }
}

#[test]
fn hiding_is_inherited_except_from_blender_and_can_be_animated() {
    let shown = |imported: &Imported| imported.scene.visible_instances().count();
    let mut file = File::with_square("");
    let (parent, _) = file.square("Visibility=0", 0);
    file.square("", parent);
    let take = file.take("blink", [0, 1]);
    file.animate(take, parent, "Visibility", &[0.0, 1.0]);
    for (creator, at_rest) in [("", 1), (BLENDER, 2)] {
        let imported = open("a.fbx", File { creator, ..file.clone() }.binary()).unwrap();
        assert_eq!((shown(&imported), shown(&posed(&imported, 1.0))), (at_rest, 3));
    }
}

#[test]
fn takes_are_clips_that_start_at_zero() {
    let mut file = File::with_square("");
    let (other, _) = file.square("", 0);
    for (name, range, node, values) in [
        ("Rig|Walk", [0, 1], 1, [0.0, 2.0, 9.0]),
        ("Rig|Run", [1, 2], 1, [0.0, 2.0, 8.0]),
        ("Door", [0, 2], other, [0.0, 1.0, 2.0]),
    ] {
        let take = file.take(name, range);
        file.animate(take, node, "Lcl Translation", &values);
    }
    let imported = file.open();
    assert_eq!(imported.clips, ["Rig|Walk", "Rig|Run", "Door"]);
    assert_corner(&imported, [1.0, 1.0, 0.0]);
    assert_corner(&posed(&imported, 2.0), [3.0, 1.0, 0.0]);
    assert_eq!(points(&posed(&imported, 2.0))[4].x, 2.0);
    let run = file.open_clip("run").unwrap();
    assert_eq!(run.animation.as_ref().unwrap().duration(), 1.0);
    assert_corner(&posed(&run, 0.5), [6.0, 1.0, 0.0]);
    assert_refused([(file.open_clip("Jump"), "there is no animation 'Jump': it has 'Rig|Walk'")]);
}

#[test]
fn a_curve_may_repeat_beyond_its_keys() {
    let mut file = File::with_square("");
    let take = file.take("roll", [0, 4]);
    let curve = file.animate(take, 1, "Lcl Translation", &[0.0, 2.0]);
    let repeats = "{\nPost-Extrapolation: {\nType: R\nRepetition: -1\n}\n";
    file.objects[curve - 1] = file.objects[curve - 1].replacen("{\n", repeats, 1);
    assert_corner(&posed(&file.open(), 2.5), [2.0, 1.0, 0.0]);
}

/// Its third corner follows a joint by half, and a blend shape with one in-between lifts it.
fn rigged() -> File {
    let mut file = File::default();
    let (_, mesh) = file.square("", 0);
    let take = file.take("move", [0, 1]);
    let skin = file.add(["Deformer", "", "Skin"], "", Some(mesh));
    let identity = rayfront::glam::DMat4::IDENTITY.to_cols_array();
    for (indices, weights, end) in
        [(&[0, 1, 2, 3][..], &[1., 1., 0.5, 1.][..], 0.0), (&[2], &[0.5], 4.0)]
    {
        let matrices = array("Transform", &identity) + &array("TransformLink", &identity);
        let body = array("Indexes", indices) + &array("Weights", weights) + &matrices;
        let cluster = file.add(["Deformer", "", "Cluster"], &body, Some(skin));
        let joint = file.node("joint", "", 0);
        file.connect(joint, cluster, "");
        file.animate(take, joint, "Lcl Translation", &[0.0, end]);
    }
    let blend = file.add(["Deformer", "", "BlendShape"], "", Some(mesh));
    let body = properties("DeformPercent=0") + &array("FullWeights", &[50.0, 100.0]);
    let channel = file.add(["Deformer", "", "BlendShapeChannel"], &body, Some(blend));
    for height in [3.0, 1.0] {
        let body = array("Indexes", &[2]) + &array("Vertices", &[0.0, 0.0, height]);
        file.add(["Geometry", "", "Shape"], &body, Some(channel));
    }
    file.animate(take, channel, "DeformPercent", &[0.0, 100.0]);
    file
}

#[test]
fn skins_and_blend_shapes_with_in_betweens() {
    let imported = rigged().open();
    assert_corner(&imported, [1.0, 1.0, 0.0]);
    for (seconds, height) in [(0.25, 1.5), (0.5, 3.0), (0.75, 2.0), (1.0, 1.0)] {
        assert_corner(&posed(&imported, seconds), [1.0 + 2.0 * seconds, 1.0, height]);
    }
    assert_warns(&imported, &[]);
}

#[test]
fn broken_files_name_the_cause() {
    let whole = File::with_square("");
    let mut deep = File::default();
    let last = (0..300).fold(0, |parent, _| deep.node("link", "", parent));
    deep.square("", last);
    let mut empty = File::default();
    empty.node("nothing", "", 0);
    assert_refused([
        (open("a.fbx", SQUARE_OBJ), "this is not an FBX file"),
        (open("a.fbx", &whole.binary()[..700]), "cut off"),
        (open("a.fbx", whole.text().replacen("a: 0.0", "a: 1e99", 1)), "'square': the position"),
        (open("a.fbx", whole.text().replace("0,1,2,-4", "0,1,9,-4")), "a bad index"),
        (open("a.fbx", deep.text()), "nest past the limit of 256"),
        (open("a.fbx", empty.text()), "no triangles"),
    ]);
    let indexed = format!("\"IndexToDirect\"\n{}", array("UVIndex", &[0, 1, 2, 9]));
    let past = open("a.fbx", whole.text().replace("\"Direct\"\n", &indexed)).unwrap();
    assert_warns(&past, &["out of range"]);
}

#[test]
fn damaged_files() {
    let mut file = rigged();
    let material = file.material(1, "phong", "DiffuseColor=1,0.5,0; Opacity=0.5; Shininess=20");
    file.texture(material, "Bump", "p", "Scaling=2,2,1");
    file.attribute("Light", "Lcl Translation=0,0,3", "LightType=2; OuterAngle=40");
    let (camera, _) = file.attribute("Camera", "Lcl Translation=0,0,5", LENS);
    file.connect(1, camera, "LookAtProperty");
    let files = [("p", png(1, &[[9; 4]]))];
    for whole in [file.text().into(), file.binary()] {
        survives(&whole, |bytes| opens("a.fbx", bytes, &files));
    }
}
