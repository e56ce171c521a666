//! USD stages, written here as text and converted where a test needs another encoding.

mod animation;
mod composition;
mod curves;
mod geometry;
mod lights;
mod materials;
mod safety;
mod volumes;

use std::io::{Cursor, Write};

use rayfront::glam::{DVec3, Vec3};
use rayfront::import::{self, Imported, Options};
use rayfront::{Geometry, Result, Scene};

use crate::samples::open;

/// The attributes of a square from -1 to 1 that faces +Z.
const SQUARE: &str = r#"
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")
    uniform token subdivisionScheme = "none"
"#;

/// In metres, with a time code for each second. `$SQUARE` stands for [`SQUARE`], and `;` for a new line.
fn layer(prims: &str) -> String {
    layer_with("metersPerUnit = 1; timeCodesPerSecond = 1", prims)
}

fn layer_with(metadata: &str, prims: &str) -> String {
    format!("#usda 1.0\n(\n{metadata}\n)\n{prims}\n").replace("$SQUARE", SQUARE).replace(';', "\n")
}

#[track_caller]
fn stage(prims: &str) -> Imported {
    open("a.usda", layer(prims)).unwrap()
}

fn with_variant(text: &str, variant: &str) -> Result<Imported> {
    let mut options = Options::default();
    options.variant = Some(variant.into());
    import::from_bytes("a.usda", text.as_bytes(), &|_| unreachable!(), &options)
}

fn binary(text: &str) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    openusd::usdc::CrateWriter::write(&openusd::usda::parse(text).unwrap(), &mut bytes).unwrap();
    bytes.into_inner()
}

fn package(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in files {
        zip.start_file(*name, stored).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The vertices of each instance that is shown, in the world.
fn vertices(scene: &Scene) -> Vec<Vec<DVec3>> {
    let shown = scene.visible_instances().map(|(_, instance)| {
        let Geometry::Mesh(mesh) = instance.geometry else { unreachable!() };
        let positions = scene.mesh(mesh).parts().iter().flat_map(|part| &part.positions);
        positions.map(|position| instance.transform.transform_point3(position.as_dvec3())).collect()
    });
    shown.collect()
}

fn origins(scene: &Scene) -> Vec<DVec3> {
    scene.visible_instances().map(|(_, instance)| instance.transform.translation).collect()
}

/// The colour of the first part of each instance that is shown.
fn colours(scene: &Scene) -> Vec<Vec3> {
    let shown = scene.visible_instances().map(|(id, _)| scene.rendered_materials(id)[0]);
    shown.map(|material| scene.material(material).base_colour).collect()
}

/// A material of one colour.
fn paint(name: &str, parent: &str, colour: &str) -> String {
    format!(
        r#"def Material "{name}" {{
            token outputs:surface.connect = <{parent}/{name}/S.outputs:surface>
            def Shader "S" {{ uniform token info:id = "UsdPreviewSurface"; color3f inputs:diffuseColor = ({colour}); }}
        }}"#
    )
}

#[track_caller]
fn assert_near(found: &[DVec3], expected: &[[f64; 3]]) {
    let is_near =
        |(found, expected): (&DVec3, &[f64; 3])| found.abs_diff_eq((*expected).into(), 2e-3);
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_near), "{found:?}");
}
