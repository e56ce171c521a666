//! Feature edges: where lines are drawn, how wide they are, and what leaves them alone.

use std::f64::consts::TAU;

use glam::{DAffine3, Vec3};
use pollster::block_on;

use super::harness::*;
use crate::*;

/// 20 pixels to the metre.
fn setup(width: f32) -> Setup {
    let mut setup = Setup::parallel([0.0, 0.0, 4.0], 3.2).size(64, 64).samples(1).bounces(1);
    setup.settings.edges = Some(Edges { width, ..Edges::default() });
    setup
}

fn lines(image: &Image) -> &[f32] {
    image.channel("edges.A").unwrap()
}

/// One kind of scene serves every test, so that its shaders are compiled once.
fn balls(places: &[DAffine3]) -> Scene {
    let add = |scene: Scene, &place| scene.with_part(smooth_ball(16), grey(0.5), place);
    [at(9.0, 0.0, 0.0)].iter().chain(places).fold(Scene::new().with_sky(1.0), add)
}

#[test]
fn an_outline_is_as_wide_as_asked_in_every_direction() {
    // The second ball is hidden.
    let scene =
        balls(&[at(0.0, 0.0, 0.0), at(0.0, 0.0, -3.0) * DAffine3::from_scale([0.5; 3].into())]);
    for width in [0.5, 1.5, 4.0] {
        let (image, mut sectors) = (setup(width).of(&scene), [0.0; 8]);
        for (index, &coverage) in lines(&image).iter().enumerate() {
            let [x, y] = [index % 64, index / 64].map(|at| at as f64 - 31.5);
            assert!(coverage == 0.0 || (x.hypot(y) - 20.0).abs() < f64::from(width) / 2.0 + 1.1);
            // Centred on the axes and the diagonals.
            sectors[(y.atan2(x) / TAU * 8.0 + 8.5) as usize % 8] += f64::from(coverage);
        }
        let widths = sectors.map(|area| area / (20.0 * TAU / 8.0) / f64::from(width));
        assert!(widths.iter().all(|share| (share - 1.0).abs() < 0.08), "{width}: {widths:?}");
    }
}

#[test]
fn creases_steps_and_parts_get_lines_and_faces_in_one_plane_do_not() {
    let drawn = |scene: &Scene, degrees: f32| {
        let mut setup = setup(2.0);
        setup.settings.edges.as_mut().unwrap().crease_angle = degrees.to_radians();
        // The width of all that crosses the middle of one row.
        lines(&setup.of(scene))[30 * 64..][22..42].iter().sum::<f32>().round()
    };
    let with = |scene: Scene, part, place| scene.with_part(part, grey(0.5), place);
    let mut roof = square(1.0);
    let (slope, mut other) = (20f32.to_radians().tan(), square(1.0));
    roof.positions.iter_mut().for_each(|p| *p = Vec3::new(p.x + 1.0, p.y, -slope * (p.x + 1.0)));
    other.positions.iter_mut().for_each(|p| *p = Vec3::new(p.x - 1.0, p.y, slope * (p.x - 1.0)));
    roof.positions.extend(other.positions);
    roof.triangles.extend([[4, 5, 6], [4, 6, 7]]);
    roof.uvs[0].clear();
    let mut step = roof.clone();
    step.positions.iter_mut().enumerate().for_each(|(nth, p)| p.z = (nth / 4) as f32 * 0.1);
    let roof = with(balls(&[]), roof, at(0.0, 0.0, 0.0));
    assert_eq!([drawn(&roof, 38.0), drawn(&roof, 42.0)], [2.0, 0.0]);
    assert_eq!(drawn(&with(balls(&[]), step, at(0.0, 0.0, 0.0)), 180.0), 2.0);

    let tilted = |x| DAffine3::from_rotation_x(0.3) * at(x, 0.0, 0.0);
    let pair = |x: f64| with(with(balls(&[]), square(1.0), tilted(-x)), square(1.0), tilted(x));
    assert_eq!([drawn(&pair(1.0), 180.0), drawn(&pair(0.1), 180.0)], [2.0, 0.0]);
}

#[test]
fn lines_keep_their_bits_and_their_colour() {
    let (scene, mut setup) = (balls(&[at(0.0, 0.0, 0.0)]), setup(4.0));
    setup.settings.edges.as_mut().unwrap().colour = Vec3::X;
    setup.settings.transparent = true;
    let whole = setup.of(&scene);
    // Outside the ball, where there is nothing else.
    let shown: Vec<_> = rayon::iter::ParallelIterator::collect(
        whole.display_bytes(&crate::image::Grade::new(-3.0, ToneCurve::Agx)),
    );
    assert_eq!((shown[32 * 64 + 11], shown[32 * 64 + 4][3]), ([255, 0, 0, 255], 0));

    // The line's middle lies outside the region.
    let region = Region::new([0, 20], [11, 30]);
    (setup.settings.region, setup.settings.seed, setup.criteria.samples) = (Some(region), 7, 3);
    let part = setup.of(&scene);
    assert!(lines(&part).iter().any(|&coverage| coverage > 0.5));
    assert_eq!(lines(&part), whole.window.crop(lines(&whole), region));
}

#[test]
fn a_viewport_draws_the_lines_of_a_still() {
    let (scene, setup) = (balls(&[at(0.0, 0.0, 0.0)]), setup(2.0));
    let mut viewport = Viewport::new(gpu()).unwrap();
    let display = DisplaySettings { samples: 1, ..DisplaySettings::default() };
    loop {
        match viewport.update(&scene, &setup.camera, &setup.settings, &display).unwrap() {
            Activity::Converged => break,
            Activity::Compiling => block_on(gpu().compile()).unwrap(),
            _ => std::thread::sleep(std::time::Duration::from_millis(1)),
        }
    }
    assert_eq!(lines(&block_on(viewport.read_image()).unwrap()), lines(&setup.of(&scene)));

    let texture = viewport.output_view().unwrap().texture();
    let buffer = gpu().storage("the picture", 64 * 64 * 4).unwrap();
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
    let target = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    gpu().submit(|to| to.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size()));
    let texels = block_on(gpu().read::<[u8; 4]>(&buffer, 0..buffer.size())).unwrap();
    let [line, ball, sky] = [12, 32, 2].map(|x| texels[32 * 64 + x][0]);
    assert!(line < 25 && ball > 100 && sky > 200, "{line} {ball} {sky}");
}
