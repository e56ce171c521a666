//! `JobBuilder`: what a further view costs, and that it is the picture of a job made afresh.

use glam::{DAffine3, Vec3};
use pollster::block_on;

use super::harness::*;
use crate::pack::Effort;
use crate::scene::Revisions;
use crate::*;

type Edit = fn(&mut Scene) -> Result<()>;

fn model() -> Scene {
    let mut scene = Scene::new().with_part(smooth_ball(4), grey(0.5), DAffine3::IDENTITY);
    scene.add_light(Light::point([2.0, 3.0, 1.0].into(), Vec3::ONE)).unwrap();
    scene
}

fn keys(text: &str) -> Overrides {
    toml::from_str(&format!("size = [24, 16]\nspp = 2\nmax_bounces = 2\n{text}")).unwrap()
}

fn render(mut job: RenderJob, renderer: &mut Renderer) -> RenderResult {
    block_on(job.render(renderer, 1, &mut ())).unwrap().unwrap()
}

#[test]
fn a_further_view_restamps_only_the_studios_turn() {
    let staging = "env = 'product'\nground = true\nclip = 'x'\nlight_radius = 0.1";
    let mut builder = JobBuilder::new(model());
    let mut scene_from = |azimuth| {
        let job = builder.job(None, &keys(&format!("{staging}\nazimuth = {azimuth}"))).unwrap();
        job.scene().clone()
    };
    let [first, again, turned] = [0, 0, 40].map(&mut scene_from);
    assert_eq!(first.revisions, again.revisions);
    let environment = turned.revisions.environment;
    assert_ne!(environment, first.revisions.environment);
    assert_eq!(turned.revisions, Revisions { environment, ..first.revisions });
    assert!(turned.environment().is_alike_unturned(first.environment()));
}

#[test]
fn views_and_edits_in_turn_give_the_bits_of_a_new_renderer() {
    let (mut builder, mut renderer) = (JobBuilder::new(model()), Renderer::new(gpu()).unwrap());
    let steps: [(&str, Edit); 6] = [
        ("azimuth = 0", |_| Ok(())),
        ("azimuth = 70", |_| Ok(())),
        ("azimuth = 70\nlight_strength = 9", |_| Ok(())),
        ("azimuth = 70\ncolour = '#ff0000'", |_| Ok(())),
        ("azimuth = 70", |scene| scene.set_material(MaterialId(0), grey(0.1))),
        ("azimuth = 70", |scene| {
            scene
                .add_instance(Instance::new(Geometry::Mesh(MeshId(0)), at(1.0, 0.5, 0.0)))
                .map(drop)
        }),
    ];
    let mut last = Vec::new();
    for (index, (text, edit)) in steps.into_iter().enumerate() {
        edit(builder.scene_mut()).unwrap();
        let keys = keys(&format!("env = 'studio'\nlayers = true\n{text}"));
        let result = render(builder.job(None, &keys).unwrap(), &mut renderer);
        let fresh = JobBuilder::new(builder.imported().scene.clone()).job(None, &keys).unwrap();
        let fresh = render(fresh, &mut Renderer::new(gpu()).unwrap()).image;
        assert_eq!(result.image.pixels(), fresh.pixels(), "{index}");
        assert_eq!(result.image.channel("id.Y"), fresh.channel("id.Y"), "{index}");
        assert_ne!(std::mem::replace(&mut last, fresh.pixels().into()), fresh.pixels(), "{index}");
    }
}

#[test]
fn many_short_renders_get_a_refined_tree_and_the_same_picture() {
    let scene = Scene::new().with_part(ball(12), grey(0.5), DAffine3::IDENTITY).with_sky(1.0);
    // A render of 64 paths is expected to take a third of the time that repays the tree.
    let paths_per_second = (3.0 * 64.0 / (scene.unique_triangles() as f64 * 10e-6)) as u32;
    let gpu = gpu().with_tuning(Tuning { paths_per_second, ..*gpu().tuning() }).unwrap();
    let (mut renderer, setup) =
        (Renderer::new(&gpu).unwrap(), Setup::front().size(8, 8).samples(1));
    let views = [(); 5].map(|()| {
        let image = setup.on(&mut renderer, &scene).unwrap();
        (renderer.gpu_scene.built.as_ref().unwrap().meshes.least_effort, image)
    });
    assert_eq!([views[2].0, views[4].0], [Some(Effort::Quick), Some(Effort::Refined)]);
    assert_eq!(views[0].1.pixels(), views[4].1.pixels());
}

#[test]
fn a_part_is_measured_again_when_its_material_cuts_it_out() {
    let mut scene = model().with_part(square(0.5), grey(0.5), at(9.0, 0.0, 0.0));
    let width = |scene: &Scene| scene.subject_bounds().size().x.round();
    assert!(width(&scene) >= 10.0);
    let mut material = Material { alpha_mode: AlphaMode::Blend, ..grey(0.5) };
    let bitmap = scene.add_bitmap(Bitmap::new([1, 1], vec![[255; 4]]).unwrap());
    material.textures.insert(TextureSlot::BaseColour, Texture::new(bitmap));
    let mut card = square(0.5);
    (card.uvs[0], card.material) = (vec![glam::Vec2::ZERO; card.positions.len()], MaterialId(1));
    scene.set_mesh(MeshId(1), Mesh::new(vec![card]).unwrap()).unwrap();
    scene.set_material(MaterialId(1), material).unwrap();
    assert!(width(&scene) >= 10.0);
    scene.set_bitmap(bitmap, Bitmap::new([1, 1], vec![[0; 4]]).unwrap()).unwrap();
    assert_eq!(width(&scene), 2.0);
}
