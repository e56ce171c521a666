//! 3MF files as the specification has them, and as slicers save them.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use rayfront::glam::{DVec3, Vec2, Vec3};
use rayfront::import::{self, Imported, Options};
use rayfront::{AlphaMode, Geometry, Material, Result, TextureSlot, Wrap};

use crate::damage::{opens, survives};
use crate::samples::*;

const ROOT: &str = "3D/3dmodel.model";
const VERTICES: &str = r#"<vertices><vertex x="0" y="0" z="0"/><vertex x="10" y="0" z="0"/>
    <vertex x="0" y="20" z="0"/><vertex x="0" y="0" z="30"/></vertices>"#;
const ITEM: &str = r#"<item objectid="1"/>"#;
const PALETTE: &str = r##"<basematerials id="7"><base name="red" displaycolor="#FF0000"/>
    <base name="blue" displaycolor="#0000FF80"/></basematerials>
    <m:colorgroup id="8"><m:color color="#FF0000"/><m:color color="#00FF0000"/></m:colorgroup>"##;
const PICTURE: &str = r#"<m:texture2d id="4" path="/3D/a%20b.png" tilestyleu="mirror"/>
    <m:texture2dgroup id="5" texid="4"><m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0"/>
    <m:tex2coord u="0" v="1"/></m:texture2dgroup>"#;
const FILAMENTS: (&str, &str) = (
    "Metadata/project_settings.config",
    r##"{"filament_colour": ["#FF0000", "#00FF00", "#0000FF"]}"##,
);

fn zipped(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::CompressionMethod::Stored;
    for (path, bytes) in files {
        let options = zip::write::SimpleFileOptions::default().compression_method(stored);
        zip.start_file(*path, options).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn model(resources: &str, items: &str) -> String {
    format!("<model>\n<resources>{resources}</resources>\n<build>{items}</build></model>")
}

/// A closed tetrahedron. `faces` are further attributes of its first triangles.
fn tetrahedron(attributes: &str, faces: &[&str]) -> String {
    let triangle = |(index, [a, b, c]): (usize, [u8; 3])| {
        format!(r#"<triangle v1="{a}" v2="{b}" v3="{c}" {}/>"#, faces.get(index).unwrap_or(&""))
    };
    let corners = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]];
    let triangles: String = corners.into_iter().enumerate().map(triangle).collect();
    format!(
        "<object {attributes}><mesh>{VERTICES}<triangles>{triangles}</triangles></mesh></object>"
    )
}

fn plain() -> String {
    model(&tetrahedron(r#"id="1""#, &[]), ITEM)
}

fn group(id: usize, components: &str) -> String {
    format!(r#"<object id="{id}"><components>{components}</components></object>"#)
}

fn open_files(files: &[(&str, &str)]) -> Result<Imported> {
    open("a.3mf", zipped(files))
}

fn open_model(model: &str) -> Result<Imported> {
    open_files(&[(ROOT, model)])
}

/// With an image whose left pixel is opaque green, and whose right is clear.
fn with_picture(model: &str) -> Vec<u8> {
    zipped(&[(ROOT, model.into()), ("3D/a b.png", png(2, &[[0, 255, 0, 255], [0; 4]]))])
}

fn names(imported: &Imported) -> Vec<&str> {
    imported.scene.instances().map(|(_, instance)| &*instance.name).collect()
}

/// Of each part of each instance.
fn materials(imported: &Imported) -> Vec<&Material> {
    let scene = &imported.scene;
    let parts = scene.instances().flat_map(|(_, instance)| match instance.geometry {
        Geometry::Mesh(mesh) => scene.mesh(mesh).parts(),
        _ => unreachable!(),
    });
    parts.map(|part| scene.material(part.material)).collect()
}

fn colours(imported: &Imported) -> Vec<Vec3> {
    materials(imported).iter().map(|material| material.base_colour).collect()
}

#[track_caller]
fn assert_spans(imported: &Imported, low: [f64; 3], high: [f64; 3]) {
    let bounds = imported.scene.bounds();
    let [low, high] = [low, high].map(DVec3::from);
    let is_near = bounds.size().abs_diff_eq(high - low, 1e-6)
        && bounds.centre().abs_diff_eq(low.midpoint(high), 1e-6);
    assert!(is_near, "{bounds:?}");
}

#[test]
fn units_become_metres_and_z_becomes_up() {
    for (unit, metres) in [("", 1e-3), ("inch", 0.0254), ("meter", 1.0), ("centimeter", 0.01)] {
        let text = plain().replace("<model>", &format!(r#"<model unit="{unit}">"#));
        let imported = open_model(&text).unwrap();
        assert_spans(&imported, [0.0, 0.0, -20.0 * metres], [10.0 * metres, 30.0 * metres, 0.0]);
        assert_warns(&imported, &[]);
    }
}

#[test]
fn components_in_other_files_share_a_mesh_and_compose_their_transforms() {
    let relationships = r#"<Relationships><Relationship Target="/thumbnail.png" Type="x/thumbnail"/>
        <Relationship Target="/3D/the%20root.model" Type="x/3dmodel"/></Relationships>"#;
    let components = r#"<component p:path="/3D/A.model" objectid="1"/>
        <component p:path="/3D/a.model" objectid="1" transform="1 0 0 0 1 0 0 0 1 100 0 0"/>"#;
    let pair = group(1, components).replace("<object", r#"<object name="nut &amp; bolt""#);
    // A quarter turn about Z, which takes X to Y.
    let root = model(&pair, r#"<item objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 5"/>"#);
    let files =
        [("_rels/.rels", relationships), ("3D/the root.model", &root), ("3D/a.model", &plain())];
    let imported = open_files(&files).unwrap();
    assert_eq!((imported.scene.meshes().len(), names(&imported)), (1, vec!["nut & bolt"; 2]));
    assert_spans(&imported, [-0.02, 0.005, -0.11], [0.0, 0.035, 0.0]);
}

#[test]
fn base_materials_are_materials_and_colour_groups_are_vertex_colours() {
    let faces = [r#"p1="1""#, "", r#"pid="8" p1="0" p2="1" p3="1""#, r#"pid="8" p1="1""#];
    let object = tetrahedron(r#"id="1" pid="7" pindex="0""#, &faces);
    let imported = open_model(&model(&format!("{PALETTE}{object}"), ITEM)).unwrap();
    assert_eq!(colours(&imported), [Vec3::Z, Vec3::X, Vec3::ONE]);
    let blue = materials(&imported)[0];
    assert_eq!((&*blue.name, blue.alpha_mode), ("blue", AlphaMode::Blend));
    let painted = &imported.scene.meshes().next().unwrap().1.parts()[2];
    let corners = painted.triangles[0].map(|index| painted.colours[index as usize]);
    assert_eq!(corners, [Vec3::X, Vec3::Y, Vec3::Y].map(|colour| colour.extend(1.0)));
}

#[test]
fn mixtures_and_display_properties() {
    let resources = r##"<basematerials id="2" displaypropertiesid="3"><base displaycolor="#FFFFFF"/>
        </basematerials><m:pbmetallicdisplayproperties id="3">
        <m:pbmetallic metallicness="1" roughness="0.25"/></m:pbmetallicdisplayproperties>
        <m:colorgroup id="4" displaypropertiesid="5"><m:color color="#FFFFFF"/></m:colorgroup>
        <m:translucentdisplayproperties id="5">
        <m:translucent attenuation="10 20 0" refractiveindex="1.4 1.4 1.4"/>
        </m:translucentdisplayproperties><m:compositematerials id="6" matid="7" matindices="0 1">
        <m:composite values="0.3 0.1"/></m:compositematerials>"##;
    let faces = [r#"pid="2" p1="0""#, r#"pid="4" p1="0""#, r#"pid="6" p1="0""#];
    let resources = format!("{PALETTE}{resources}{}", tetrahedron(r#"id="1""#, &faces));
    let imported = open_model(&model(&resources, ITEM)).unwrap();
    let [metal, glass, mixed, _] = materials(&imported)[..] else { panic!() };
    assert_eq!((metal.metallic, metal.roughness), (1.0, 0.25));
    assert_eq!((glass.transmission, glass.ior), (1.0, 1.4));
    let volume = glass.volume.unwrap();
    let rates = -volume.attenuation_colour.map(f32::ln) / volume.attenuation_distance;
    assert!(rates.abs_diff_eq(Vec3::new(10.0, 20.0, 0.0), 1e-3), "{rates}");
    assert!(mixed.base_colour.abs_diff_eq(Vec3::new(0.75, 0.0, 0.25), 1e-6));
}

#[test]
fn a_texture_is_upright_and_a_missing_one_is_a_warning() {
    let object = tetrahedron(r#"id="1""#, &[r#"pid="5" p1="0" p2="1" p3="2""#]);
    let text = model(&format!("{PICTURE}{object}"), ITEM);
    let imported = open("a.3mf", with_picture(&text)).unwrap();
    let wrap = material(&imported).textures[&TextureSlot::BaseColour].wrap;
    assert_eq!((wrap, material(&imported).base_colour), ([Wrap::Mirror, Wrap::Repeat], Vec3::ONE));
    let uvs = part(&imported).triangles[0].map(|index| part(&imported).uvs[0][index as usize]);
    assert_eq!(uvs, [Vec2::Y, Vec2::ONE, Vec2::ZERO]);
    let without = open_model(&text).unwrap();
    assert_warns(&without, &["a%20b.png' was left out"]);
    assert!(material(&without).textures.is_empty());
}

fn layered(method: &str) -> String {
    let layers = format!(
        r#"<m:multiproperties id="9" pids="8 5" blendmethods="{method}"><m:multi pindices="0 0"/>
        <m:multi pindices="0 1"/><m:multi pindices="0 2"/></m:multiproperties>"#
    );
    let object = tetrahedron(r#"id="1" pid="7""#, &[r#"pid="9" p1="0" p2="1" p3="2""#]);
    model(&format!("{PALETTE}{PICTURE}{layers}{object}"), ITEM)
}

#[test]
fn layers_blend_into_one_texture() {
    let (red, green, black) = ([255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 0, 255]);
    for (method, pixels) in [("mix", [green, red]), ("multiply", [black, black])] {
        let imported = open("a.3mf", with_picture(&layered(method))).unwrap();
        assert_eq!(texels(&imported, TextureSlot::BaseColour), pixels);
        assert_warns(&imported, &[]);
    }
}

const BAMBU_OBJECTS: &str = r#"<config><object id="2"><metadata key="name" value="Boat"/>
    <metadata key="extruder" value="2"/>
    <part id="1" subtype="normal_part"><metadata key="extruder" value="0"/></part>
    <part id="1" subtype="modifier_part"/><part id="1" subtype="negative_part"/>
    <part id="1" subtype="support_enforcer"/><part id="1" subtype="normal_part">
    <metadata key="name" value="Mast"/><metadata key="extruder" value="3"/></part></object>
    <plate><model_instance><metadata key="object_id" value="2"/></model_instance></plate>
    <plate><metadata key="plater_name" value="Spare"/><model_instance>
    <metadata key="object_id" value="2"/><metadata key="instance_id" value="1"/></model_instance>
    </plate></config>"#;

fn bambu_project(objects: &str) -> Vec<u8> {
    let boat = group(2, &r#"<component p:path="/3D/Objects/a.model" objectid="1"/>"#.repeat(5));
    let items = r#"<item objectid="2"/><item objectid="2" transform="1 0 0 0 1 0 0 0 1 300 0 0"/>"#;
    let settings = ("Metadata/model_settings.config", objects);
    zipped(&[(ROOT, &*model(&boat, items)), ("3D/Objects/a.model", &plain()), settings, FILAMENTS])
}

#[test]
fn a_bambu_project_has_names_filaments_and_plates() {
    let bytes = bambu_project(BAMBU_OBJECTS);
    let imported = open("a.3mf", &bytes).unwrap();
    assert_eq!(names(&imported), ["Boat", "Mast"].repeat(2));
    assert_eq!(colours(&imported), [Vec3::Y, Vec3::Z].repeat(2));
    assert_eq!(materials(&imported)[0].name, "filament 2");
    assert_eq!(imported.scenes, ["All plates", "Plate 1", "Spare"]);
    assert_warns(&imported, &["negative volumes"]);

    let mut options = Options::default();
    options.scene = Some("2".into());
    let plate = import::from_bytes("a.3mf", &bytes, &|_| unreachable!(), &options).unwrap();
    assert_spans(&plate, [0.3, 0.0, -0.02], [0.31, 0.03, 0.0]);

    let damaged = open("a.3mf", bambu_project("<config><object>")).unwrap();
    assert_warns(&damaged, &["settings were left out: Metadata/model_settings.config: line 1"]);
}

#[test]
fn a_prusa_project_has_volumes_within_one_mesh() {
    let objects = r#"<config><object id="1"><metadata type="object" key="name" value="Cup"/>
        <volume firstid="0" lastid="1"><metadata key="name" value="Bowl"/></volume>
        <volume firstid="2" lastid="2"><metadata key="volume_type" value="SupportBlocker"/></volume>
        <volume firstid="3" lastid="3"><metadata key="extruder" value="2"/></volume></object></config>"#;
    let settings = "; extruder_colour = \"\";\"#0000FF\"\n; filament_colour = #FF0000;#00FF00\n";
    let files =
        [("Metadata/Slic3r_PE_model.config", objects), ("Metadata/Slic3r_PE.config", settings)];
    let imported = open_files(&[files[0], files[1], (ROOT, &plain())]).unwrap();
    assert_eq!(
        (names(&imported), colours(&imported)),
        (vec!["Bowl", "Cup"], vec![Vec3::X, Vec3::Z])
    );
    let counts: Vec<_> = imported.scene.meshes().map(|(_, mesh)| mesh.triangle_count()).collect();
    assert_eq!(counts, [2, 1]);
}

#[test]
fn a_cura_project_has_settings_on_its_objects() {
    let object = |id: u8, key: &str, value: &str| {
        let entry = format!(r#"<metadata name="cura:{key}">{value}</metadata>"#);
        let mesh = format!("<metadatagroup>{entry}</metadatagroup><mesh>");
        tetrahedron(&format!(r#"id="{id}""#), &[]).replace("<mesh>", &mesh)
    };
    let objects = object(1, "extruder_nr", "1") + &object(2, "support_mesh", "True");
    let extruder = "[metadata]\nposition = 1\n[containers]\n4 = green_pla_printer_0.4mm\n";
    let filament =
        "<fdmmaterial><metadata><color_code>#00ff00</color_code></metadata></fdmmaterial>";
    let root = model(&objects, &format!(r#"{ITEM}<item objectid="2"/>"#));
    let profiles =
        [("Cura/b.extruder.cfg", extruder), ("Cura/green_pla.xml.fdm_material", filament)];
    let imported = open_files(&[(ROOT, &root), profiles[0], profiles[1]]).unwrap();
    assert_eq!(colours(&imported), [Vec3::Y]);
    assert_warns(&imported, &["supports were left out"]);
}

#[test]
fn paint_splits_triangles_and_leaves_the_mesh_closed() {
    // In four, with filament 3 on the piece at the first corner and 2 in the middle.
    let text = model(&tetrahedron(r#"id="1""#, &[r#"paint_color="0C0083""#]), ITEM);
    let imported = open_files(&[(ROOT, &text), FILAMENTS]).unwrap();
    let part = part(&imported);
    let (mut areas, mut edges) = (Vec3::ZERO, BTreeMap::new());
    for (triangle, normal) in part.triangles.iter().zip(area_normals(&imported)) {
        let colour = part.colours[triangle[0] as usize].truncate();
        let corners = triangle.map(|index| part.positions[index as usize]);
        areas += colour * normal.length();
        let first = part.positions.iter().copied().reduce(Vec3::min).unwrap();
        assert!(colour != Vec3::Z || corners.contains(&first));
        for side in 0..3 {
            let [from, to] = [side, (side + 1) % 3].map(|at| corners[at].as_ivec3().to_array());
            *edges.entry([from.min(to), from.max(to)]).or_insert(0) +=
                if from < to { 1 } else { -1 };
        }
    }
    assert_eq!((areas.y, areas.z), (25.0, 25.0));
    assert!(edges.values().all(|&sum| sum == 0), "{edges:?}");
}

fn lattice() -> String {
    let beams = r#"<b:beamlattice radius="1" cap="sphere"><b:beams>
        <b:beam v1="0" v2="3" cap1="butt"/></b:beams></b:beamlattice>"#;
    model(&format!(r#"<object id="1"><mesh>{VERTICES}{beams}</mesh></object>"#), ITEM)
}

#[test]
fn a_beam_has_its_caps_and_faces_outwards() {
    let imported = open_model(&lattice()).unwrap();
    let size = imported.scene.bounds().size();
    assert!(size.abs_diff_eq(DVec3::new(0.002, 0.031, 0.002), 1.1e-4), "{size}");
    let part = part(&imported);
    for (triangle, normal) in part.triangles.iter().zip(area_normals(&imported)) {
        assert!(normal.dot(part.normals[triangle[0] as usize]) > -1e-5, "{triangle:?}");
    }
}

#[test]
fn shallow_edges_are_smooth() {
    let roof = r#"<object id="1"><mesh><vertices><vertex x="0" y="0" z="1"/><vertex x="0" y="9" z="1"/>
        <vertex x="9" y="0" z="0"/><vertex x="-9" y="0" z="0"/></vertices><triangles>
        <triangle v1="0" v2="2" v3="1"/><triangle v1="0" v2="1" v3="3"/></triangles></mesh></object>"#;
    let imported = open_model(&model(roof, ITEM)).unwrap();
    assert!(part(&imported).normals.iter().any(|normal| normal.abs_diff_eq(Vec3::Z, 1e-5)));
}

#[test]
fn broken_files_name_the_place_and_the_cause() {
    let changed = |from: &str, to: &str| open_model(&plain().replacen(from, to, 1));
    let chain = |levels: usize, copies: usize| {
        let level =
            |id| group(id, &format!(r#"<component objectid="{}"/>"#, id - 1).repeat(copies));
        let objects = tetrahedron(r#"id="1""#, &[]) + &String::from_iter((2..=levels).map(level));
        open_model(&model(&objects, &format!(r#"<item objectid="{levels}"/>"#)))
    };
    let required = r#"<model xmlns:s="x/securecontent/1" requiredextensions="s">"#;
    let painted = plain().replacen("v1=", r#"paint_color="3" v1="#, 1);
    assert_refused([
        (open("a.3mf", "solid"), "ZIP"),
        (open_files(&[("a.txt", "text")]), "holds no 3MF model"),
        (open_model(&plain()[..200]), "3D/3dmodel.model: line 3"),
        (changed(r#"v3="1""#, r#"v3="4""#), "line 3: index 4 is past the 4 vertices"),
        (changed(r#"x="10""#, r#"x="nan""#), "line 2: 'nan' is not valid for 'x'"),
        (changed("<model>", r#"<model unit="cubit">"#), "'cubit' is not a unit"),
        (changed("<model>", required), "requires the extension x/securecontent/1"),
        (changed(ITEM, ""), "has no items"),
        (changed(ITEM, r#"<item objectid="2"/>"#), "there is no object 2"),
        (changed("<item", r#"<item p:path="/b.model""#), "cannot read 'b.model'"),
        (changed("<item", r#"<item transform="1 0 0""#), "not valid for 'transform'"),
        (changed("v1=", r#"pid="3" p1="0" v1="#), "triangle 0: there is no property group 3"),
        (open_files(&[(ROOT, &painted), FILAMENTS]), "its paint is damaged"),
        (
            open_model(&model(&group(1, r#"<component objectid="1"/>"#), ITEM)),
            "component of itself",
        ),
        (chain(10, 10), "nodes are past the limit"),
        (chain(300, 1), "nested nodes are past the limit"),
        (open_model(&format!("<model>{}", "<a>".repeat(300))), "nested nodes"),
    ]);
}

/// Damage to the archive's own bytes is caught by its checksums, so its files are damaged too.
#[test]
fn damaged_files() {
    survives(&zipped(&[(ROOT, plain())]), |bytes| opens("a.3mf", bytes, &[]));
    let painted = model(&tetrahedron(r#"id="1""#, &[r#"paint_color="0C00485483""#]), ITEM);
    let picture = png(1, &[[9; 4]]);
    for whole in [layered("mix"), lattice(), painted] {
        survives(whole.as_bytes(), |bytes| {
            let filaments = (FILAMENTS.0, FILAMENTS.1.as_bytes());
            opens("a.3mf", zipped(&[(ROOT, &bytes[..]), ("3D/a b.png", &picture), filaments]), &[])
        });
    }
    survives(BAMBU_OBJECTS.as_bytes(), |bytes| {
        opens("a.3mf", bambu_project(&String::from_utf8_lossy(&bytes)), &[])
    });
}
