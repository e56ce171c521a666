//! The files that OpenVDB and NanoVDB wrote, and files that are refused.

use rayfront::glam::{DVec3, IVec3, dvec3, ivec3};
use rayfront::import::Imported;

use super::{cube, density, grids, npy_of, placed, written};
use crate::archives::zipped;
use crate::samples::*;

fn opened(name: &str) -> Imported {
    open(name, written(name)).unwrap()
}

#[test]
fn every_encoding_holds_the_same_grid() {
    let vdb = "plain mask zip blosc blosc-whole as-half half half-as-half double double-as-half mixed stream";
    let vdb = vdb.split(' ').map(|name| (format!("{name}.vdb"), 0.0));
    let nano = "plain zip blosc double bare mixed".split(' ').map(|name| (name, 0.0));
    let quantised = [("fp4", 0.04), ("fp8", 2e-3), ("fp16", 1e-5), ("fpn", 1e-3)];
    let nano = nano.chain(quantised).map(|(name, error)| (format!("{name}.nvdb"), error));
    for (name, error) in vdb.chain(nano) {
        let imported = opened(&name);
        let grid = density(&imported);
        for at in (0..16 * 8 * 9).map(|index| ivec3(index % 16 - 4, index / 16 % 8, index / 128)) {
            let expected = (at.dot(ivec3(1, 2, 3)) & 15) as f32 / 16.0;
            assert!((grid.voxel(at) - expected).abs() <= error, "{name} at {at}");
        }
        let others = [ivec3(23, 7, 7), ivec3(24, 7, 7), ivec3(255, 127, 127), ivec3(-5, 0, 0)];
        assert_eq!(others.map(|at| grid.voxel(at)), [2.0, 0.0, 0.5, 0.0], "{name}");
        assert_eq!(grid.voxel_count(), 15 * 8 * 9 + 512 + (1 << 21), "{name}");
        let centre = grid.transform().transform_point3(dvec3(1.0, 2.0, 4.0));
        assert_eq!(centre, dvec3(1.0, 2.5, 11.0), "{name}");
    }
}

#[test]
fn older_nanovdb_files_have_one_magic_number_for_segments_and_grids() {
    for name in ["plain.nvdb", "bare.nvdb"] {
        let mut bytes = written(name);
        bytes[7] = b'0';
        assert_eq!(density(&open(name, bytes).unwrap()), density(&opened(name)));
    }
}

#[test]
fn inactive_values_count_unless_they_are_the_background() {
    let cycles: [&[f32]; 7] = [&[0.], &[5.], &[7.], &[5., 0.], &[7., 0.], &[7., 8.], &[7., 8., 9.]];
    for imported in ["inactive.vdb", "inactive-as-half.vdb"].map(opened) {
        for (leaf, cycle) in (0..).zip(cycles) {
            let row = (0..8).map(|z| density(&imported).voxel(ivec3(8 * leaf, 0, z)));
            let expected = [1.0].into_iter().chain(cycle.iter().copied().cycle().skip(1).take(7));
            assert_eq!(Vec::from_iter(row), Vec::from_iter(expected), "leaf {leaf}");
        }
    }
    assert_eq!(grids(&opened("fire.vdb")).temperature.as_ref().unwrap().voxel_count(), 1);
}

#[test]
fn a_level_set_is_fog_inside() {
    for imported in ["level-set.vdb", "level-set.nvdb"].map(opened) {
        let row = [0, 1, 2, 3, 4, 8].map(|x| density(&imported).voxel(IVec3::X * x));
        assert_eq!(row, [0.0, 0.0, 0.5, 1.0, 0.0, 1.0]);
    }
}

#[test]
fn instances_have_their_own_transforms() {
    for (name, centre) in [
        ("original", [1., 2., 3.]),
        ("scale", [1., 4., 9.]),
        ("translation", [2., 4., 6.]),
        ("both", [5., 9., 15.]),
        ("both[1]", [6., 9., 12.]),
        ("unitary", [-2., 1., 3.]),
    ] {
        let imported = placed("maps.vdb", &format!("density_grid = '{name}'")).unwrap();
        assert!(density(&imported).value_at(DVec3::from(centre)) > 0.999, "{name}");
    }
    assert_warns(&opened("maps.vdb"), &["the first of the grids 'original', 'frustum'"]);
}

#[test]
fn broken_and_oversized_grids_name_the_cause() {
    let changed = |name: &str, at: usize, new: &[u8]| {
        let mut bytes = written(name);
        bytes[at..][..new.len()].copy_from_slice(new);
        bytes
    };
    let array = |descr, shape| open("a.npy", npy_of(descr, "False", shape, &[0; 64]));
    assert_refused([
        (open("a.vdb", written("huge.vdb")), "the grid 'density': a grid holds at most"),
        (open("a.vdb", written("wide.vdb")), "the grid spans 1048576x3x4 voxels"),
        (open("a.vdb", written("nan.vdb")), "the voxel at [1, 2, 3] has the value NaN"),
        (open("a.vdb", written("velocity.vdb")), "no 3D grid of numbers, only 'vel'"),
        (open("a.vdb", &written("blosc.vdb")[..9000]), "the file is cut short"),
        (open("a.vdb", changed("dot.vdb", 8, &[200])), "version 200 of OpenVDB's format"),
        (open("a.vdb", written("zip.nvdb")), "not an OpenVDB file"),
        (placed("maps.vdb", "density_grid = 'frustum'"), "it has a frustum transform"),
        (open("a.nvdb", &written("zip.nvdb")[..400]), "the file is cut short"),
        (open("a.nvdb", changed("zip.nvdb", 19, &[0x7f])), "bytes cannot unpack to"),
        (open("a.nvdb", changed("zip.nvdb", 21, &[1])), "past the limit"),
        (open("a.nvdb", changed("zip.nvdb", 14, &[9])), "the unknown codec 9"),
        (array("<f4", "(2, 8)"), "3 dimensions, and this one has 2"),
        (array("<c8", "(2, 2, 2)"), "must hold floats, integers or booleans"),
        (array("<f4", "(2, 0, 2)"), "the array is empty"),
        (array("<f4", "(900, 900, 900)"), "the file is cut short"),
        (array("<f4", "(99999999999, 99999999999, 9)"), "past the limit"),
        (open("a.npy", cube(f32::INFINITY)), "has the value inf"),
        (open("a.npz", zipped(&[("notes.txt", b"x")])), "it holds no grids"),
    ]);
}
