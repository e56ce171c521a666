//! The neural denoiser against a plain U-Net on the CPU, with a small network of random weights.

use std::sync::LazyLock;

use glam::{Vec3, Vec4};
use pollster::block_on;

use super::harness::*;
use crate::film::neural::plan::{INPUT_CHANNELS, LAYERS};
use crate::film::{AovMask, Film, FilmStep, Network, Plane};
use crate::*;

/// Each layer's outputs. Some are no multiple of 4, and one is more than a block of 16.
const WIDTHS: [usize; 16] = [6, 5, 4, 7, 18, 4, 4, 5, 4, 6, 4, 4, 8, 5, 6, 3];
const GAIN: f32 = 0.7;

struct Layer {
    kernel: Vec<f32>,
    bias: Vec<f32>,
}

static NETWORK: LazyLock<Vec<Layer>> = LazyLock::new(|| {
    let mut random = fastrand::Rng::with_seed(8);
    let channels = |tensor: usize| tensor.checked_sub(1).map_or(INPUT_CHANNELS, |at| WIDTHS[at]);
    let layer = |index: usize| {
        let taps = 9 * (channels(index) + LAYERS[index].skips_from.map_or(0, channels));
        // A mean gain near 1 keeps every layer alive, and the output in the curve's usual range.
        let weight = |_| (random.f32() - 0.5) / (taps as f32).sqrt() + 0.9 / taps as f32;
        let kernel = (0..WIDTHS[index] * taps).map(weight).collect();
        Layer { kernel, bias: (0..WIDTHS[index]).map(|_| 0.05 * random.f32()).collect() }
    };
    (0..LAYERS.len()).map(layer).collect()
});

pub fn archive() -> Vec<u8> {
    let (mut file, mut table) = (vec![0xd7, 0x41, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0], vec![32, 0, 0, 0]);
    for (shape, Layer { kernel, bias }) in LAYERS.iter().zip(&*NETWORK) {
        let sides = [bias.len(), kernel.len() / bias.len() / 9, 3, 3];
        for (part, layout, values) in [("weight", "oihw", kernel), ("bias", "x", bias)] {
            let name = format!("{}.{part}", shape.name);
            table.extend(
                [name.len() as u8, 0].into_iter().chain(name.bytes()).chain([layout.len() as u8]),
            );
            table
                .extend(sides[..layout.len()].iter().flat_map(|&side| (side as u32).to_le_bytes()));
            table.extend(layout.bytes().chain(*b"f").chain((file.len() as u64).to_le_bytes()));
            file.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        }
    }
    let start = file.len() as u64;
    file[4..12].copy_from_slice(&start.to_le_bytes());
    [file, table].concat()
}

pub fn weights() -> Weights {
    Weights::from_bytes("small.tza", &archive()).unwrap()
}

#[test]
#[ignore = "writes what the browser's tests open"]
fn write_the_weights() {
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/target/small.tza"), archive()).unwrap();
}

/// By channel, row and column.
type Tensor = Vec<Vec<Vec<f32>>>;

fn tensor(
    [channels, rows, columns]: [usize; 3],
    value: impl Fn(usize, usize, usize) -> f32,
) -> Tensor {
    let row = |c, y| (0..columns).map(|x| value(c, y, x)).collect();
    (0..channels).map(|c| (0..rows).map(|y| row(c, y)).collect()).collect()
}

fn u_net(input: Tensor) -> Tensor {
    let mut tensors = vec![input];
    for (shape, Layer { kernel, bias }) in LAYERS.iter().zip(&*NETWORK) {
        let mut input = tensors.last().unwrap().clone();
        if let Some(skipped) = shape.skips_from.map(|at| &tensors[at]) {
            let size = [input.len(), skipped[0].len(), skipped[0][0].len()];
            input = [tensor(size, |c, y, x| input[c][y / 2][x / 2]), skipped.clone()].concat();
        }
        let (taps, rows, columns) = (9 * input.len(), input[0].len(), input[0][0].len());
        let output = tensor([bias.len(), rows, columns], |c, y, x| {
            let term = |tap: usize| {
                let row = input[tap / 9].get((y + tap / 3 % 3).wrapping_sub(1))?;
                Some(row.get((x + tap % 3).wrapping_sub(1))? * kernel[c * taps + tap])
            };
            ((0..taps).filter_map(term).sum::<f32>() + bias[c]).max(0.0)
        });
        let pooled = |c: usize, y: usize, x: usize| {
            (0..4).map(|n| output[c][2 * y + n / 2][2 * x + n % 2]).fold(0.0, f32::max)
        };
        tensors.push(if shape.pools {
            tensor([bias.len(), rows / 2, columns / 2], pooled)
        } else {
            output
        });
    }
    tensors.pop().unwrap()
}

fn perceptual(radiance: f32) -> f32 {
    let curve = |y: f64| match y {
        ..=1.5794576e-6 => 1412.83765 * y,
        ..=3.22087631e-2 => 1.64593172 * y.powf(0.431384981) - 2.94139609e-3,
        _ => 0.192653254 * (y + 6.26026094e-3).ln() + 0.998620152,
    };
    (curve(radiance.into()) / curve(65504.0)) as f32
}

/// Radiance, albedo and normal.
fn noise([width, height]: [u32; 2]) -> [Vec<Vec4>; 3] {
    let mut random = fastrand::Rng::with_seed(2);
    let kinds: [fn(f32) -> f32; 3] = [|u| (12.0 * u - 8.0).exp(), |u| u, |u| 2.0 * u - 1.0];
    kinds.map(|kind| {
        (0..width * height).map(|_| Vec4::from([0; 4].map(|_| kind(random.f32())))).collect()
    })
}

/// Returns the output as the network made it, before the curve is undone.
fn denoised(gpu: &Gpu, size: [u32; 2], planes: &[Vec<Vec4>; 3], uses_f16: bool) -> Vec<Vec3> {
    let film = Film::new(gpu, size, AovMask { guides: true, matte: false, glass: false }).unwrap();
    for (plane, values) in
        [Plane::Radiance, Plane::Albedo, Plane::NormalDepth].into_iter().zip(planes)
    {
        film.write(plane, values);
    }
    let network = Network::with_precision(gpu, &weights(), uses_f16).unwrap();
    let (steps, plane) = network.steps(&film.view, GAIN, &network.tensors(size).unwrap()).unwrap();
    block_on(FilmStep::finish_in_turn(steps)).unwrap();
    let pixels: Vec<Vec4> = block_on(gpu.read(&plane, 0..plane.size())).unwrap();
    pixels.iter().map(|pixel| (pixel.truncate() * GAIN).map(perceptual)).collect()
}

/// Returns what the passes computed.
fn check_against_the_cpu(uses_f16: bool, tolerance: f32) -> Vec<Vec3> {
    let planes = noise([53, 37]);
    let want = u_net(tensor([INPUT_CHANNELS, 48, 64], |c, y, x| {
        let kinds: [fn(f32) -> f32; 3] = [|v| perceptual(v * GAIN), |v| v, |v| 0.5 + 0.5 * v];
        if x < 53 && y < 37 { kinds[c / 3](planes[c / 3][y * 53 + x][c % 3]) } else { 0.0 }
    }));
    let values = || want.iter().flatten().flatten();
    assert!(values().filter(|&&value| (0.05..1.0).contains(&value)).count() > values().count() / 2);
    let got = denoised(gpu(), [53, 37], &planes, uses_f16);
    for (at, &got) in got.iter().enumerate() {
        let want = Vec3::from([0, 1, 2].map(|c| want[c][at / 53][at % 53]));
        assert!(got.abs_diff_eq(want, tolerance), "{got} for {want} at {at}, f16: {uses_f16}");
    }
    got
}

#[test]
fn the_passes_compute_the_u_net() {
    check_against_the_cpu(false, 1e-4);
}

#[test]
fn the_passes_compute_the_u_net_in_half_precision() {
    let has_f16 = gpu().device.features().contains(wgpu::Features::SHADER_F16);
    assert!(
        has_f16,
        "this adapter has no 16-bit floats; leave the test out with `--skip half_precision`"
    );
    let singles = denoised(gpu(), [53, 37], &noise([53, 37]), false);
    assert!(check_against_the_cpu(true, 5e-3) != singles, "it did not round to 16 bits");
}

#[test]
fn the_networks_tiles_leave_no_seams() {
    let small =
        gpu_with(wgpu::Limits { max_storage_buffer_binding_size: 1 << 21, ..Default::default() });
    let planes = noise([421, 190]);
    assert!(
        denoised(&small, [421, 190], &planes, false) == denoised(gpu(), [421, 190], &planes, false)
    );
}

#[test]
fn a_pixel_that_is_not_finite_counts_as_black() {
    let with = |value: f32| {
        let mut planes = noise([40, 40]);
        planes.iter_mut().for_each(|plane| plane[820] = Vec4::splat(value));
        denoised(gpu(), [40, 40], &planes, false)
    };
    for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert!(with(value) == with(0.0), "{value}");
    }
}

#[test]
fn a_blinding_pixel_keeps_its_value_and_moves_the_rest_no_more_than_a_bright_one() {
    let with = |value: f32| {
        let mut planes = noise([40, 40]);
        planes[0][820] = Vec4::splat(value);
        let mut pixels = denoised(gpu(), [40, 40], &planes, false);
        (pixels.remove(820), pixels, crate::film::network_gain_of(&planes[0], [40, 40]))
    };
    let (bright, blinding) = (with(1e9), with(1e30));
    assert!(bright.1 == blinding.1 && bright.2 == blinding.2);
    assert!(blinding.0.abs_diff_eq(Vec3::splat(perceptual(1e30 * GAIN)), 1e-3), "{}", blinding.0);
}

#[test]
fn damaged_weights_are_refused_by_name() {
    let (whole, mut random) = (archive(), fastrand::Rng::with_seed(4));
    for _ in 0..200 {
        let error =
            Weights::from_bytes("cut.tza", &whole[..random.usize(..whole.len())]).unwrap_err();
        assert!(error.to_string().starts_with("cut.tza: "));
        let (mut damaged, in_table) = (whole.clone(), whole.len() - 1 - random.usize(..1200));
        damaged[in_table] = random.u8(..);
        let outcome = Weights::from_bytes("damaged.tza", &damaged);
        assert!(matches!(outcome, Ok(_) | Err(Error::File { .. })));
    }
}
