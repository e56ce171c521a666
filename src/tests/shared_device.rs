//! A host's device, whose error handlers stay the host's.

use std::sync::mpsc::{self, Receiver};

use glam::{DAffine3, Vec3};
use pollster::block_on;

use super::harness::*;
use crate::gpu::shader::Shader;
use crate::*;

/// The device, and what its host's handlers hear.
fn hosted() -> (Gpu, Receiver<&'static str>) {
    let adapter = block_on(Gpu::choose_adapter(None)).unwrap();
    let (device, queue) = block_on(adapter.request_device(&Default::default())).unwrap();
    let (on_error, heard) = mpsc::channel();
    let on_loss = on_error.clone();
    device.on_uncaptured_error(std::sync::Arc::new(move |_| _ = on_error.send("error")));
    device.set_device_lost_callback(move |_, _| _ = on_loss.send("loss"));
    (Gpu::from_shared_device(device, queue), heard)
}

fn scene() -> Scene {
    Scene::new().with_part(square(0.5), grey(0.5), DAffine3::IDENTITY).with_sky(1.0)
}

#[test]
fn a_hosts_error_goes_to_the_host_and_rendering_goes_on() {
    let ((gpu, heard), setup) = (hosted(), Setup::front().samples(2));
    let mut renderer = Renderer::new(&gpu).unwrap();
    let _too_large = gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 1 << 40,
        usage: wgpu::BufferUsages::STORAGE,
        mapped_at_creation: false,
    });
    assert_eq!(setup.on(&mut renderer, &scene()).unwrap().pixels, setup.of(&scene()).pixels);
    assert_eq!(heard.try_iter().collect::<Vec<_>>(), ["error"]);
}

#[test]
fn our_own_faults_are_errors_that_the_host_never_hears() {
    let faults: [fn(&Gpu); _] = [
        |gpu| drop(gpu.buffer("too large", 1 << 40, wgpu::BufferUsages::STORAGE)),
        |gpu| gpu.write(&gpu.uniform::<u32>(), 9, &[0u32]),
        |gpu| gpu.submit(|encoder| encoder.clear_buffer(&gpu.uniform::<u32>(), 0, Some(64))),
        |gpu| drop(gpu.bind_buffers(&RayCaster::bind_group_layout(gpu), &[])),
        |gpu| {
            let _wanted = gpu.kernel(Shader::new("broken", "const a = b;", Vec::new()), &[]);
            let error = block_on(gpu.compile()).unwrap_err();
            assert!(error.to_string().contains("wgsl/broken.wgsl:1"), "{error}");
        },
    ];
    for (index, fault) in faults.into_iter().enumerate() {
        let (gpu, heard) = hosted();
        let mut renderer = Renderer::new(&gpu).unwrap();
        fault(&gpu);
        let outcome = Setup::front().on(&mut renderer, &scene());
        assert!(matches!(outcome, Err(Error::Device(_))), "fault {index}");
        assert_eq!(heard.try_recv().ok(), None, "fault {index}");
    }
}

#[test]
fn a_lost_device_is_an_error_and_the_host_hears_of_it() {
    let ((gpu, heard), scene) = (hosted(), scene());
    let (mut renderer, caster) =
        (Renderer::new(&gpu).unwrap(), RayCaster::new(&gpu, &scene).unwrap());
    let (Setup { camera, settings, criteria }, checkpoint) =
        (&Setup::front().samples(1000), &mut Checkpoint::default());
    let lose = |_| {
        gpu.device().destroy();
        ControlFlow::Continue
    };
    let rendered = block_on(renderer.resume(&scene, camera, settings, criteria, checkpoint, lose));
    let cast = block_on(caster.any_hits(&[Ray::new(Vec3::Z, Vec3::NEG_Z)])).map(drop);
    for outcome in [rendered, cast, gpu.check()] {
        assert!(matches!(&outcome, Err(Error::Device(why)) if why.contains("lost")), "{outcome:?}");
    }
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert_eq!(heard.try_iter().collect::<Vec<_>>(), ["loss"]);
}
