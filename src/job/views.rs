//! Several named views, or all of a file's cameras, as the images of one job.

use std::collections::HashSet;

use super::FrameState;
use crate::error::Result;
use crate::scene::Camera;

/// Of a view's part of a file's name. File systems allow 255 for the whole.
const MAX_NAME_BYTES: usize = 64;

#[derive(Clone, Debug)]
pub(super) struct Views {
    /// Each has the name that its file gets.
    cameras: Vec<Camera>,
    /// The size that was asked for. Without one, each camera has its own default.
    size: Option<[u32; 2]>,
    /// The studio's rotation less the camera's heading, if it turns with the camera.
    studio_rotation: Option<f32>,
}

impl Views {
    /// None unless the options ask for several views or for all cameras.
    pub fn plan(state: &FrameState, studio_turns: bool) -> Result<Option<Self>> {
        let FrameState { scene, camera, options, .. } = state;
        let Some(mut cameras) = options.every_camera(camera, scene, state.aspect())? else {
            return Ok(None);
        };
        name_for_files(&mut cameras);
        let studio_rotation = studio_turns.then(|| scene.environment().rotation - camera.heading());
        Ok(Some(Self { cameras, size: options.size, studio_rotation }))
    }

    pub fn names(&self) -> Vec<&str> {
        self.cameras.iter().map(|camera| camera.name.as_str()).collect()
    }

    /// They are counted from 1.
    pub fn show(&self, number: u32, state: &mut FrameState) -> Result<()> {
        state.camera = self.cameras[number as usize - 1].clone();
        state.options.size = self.size.or(state.camera.usual_size());
        if let Some(rotation) = self.studio_rotation {
            let mut studio = state.scene.environment().clone();
            studio.rotation = rotation + state.camera.heading();
            state.scene.set_environment(studio)?;
        }
        Ok(())
    }
}

/// A name from a file may hold slashes or anything else. Those that result differ in more than case,
/// which many file systems ignore.
fn name_for_files(cameras: &mut [Camera]) {
    let mut taken = HashSet::new();
    for (index, camera) in cameras.iter_mut().enumerate() {
        let words = camera.name.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        stem.truncate(stem.floor_char_boundary(MAX_NAME_BYTES));
        if stem.is_empty() {
            stem = format!("camera-{index}");
        }
        camera.name.clone_from(&stem);
        while !taken.insert(camera.name.to_lowercase()) {
            camera.name = format!("{}-{index}", camera.name);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_safe_and_distinct() {
        let long = "é".repeat(200);
        let names = ["Hall", "../../a b\\c:", "", "hall-4", "HALL", "Küche.001", "\n#", &long];
        let mut cameras = names.map(|name| Camera { name: name.into(), ..Camera::default() });
        name_for_files(&mut cameras);
        assert_eq!(
            cameras.map(|camera| camera.name),
            [
                "Hall",
                "a-b-c",
                "camera-2",
                "hall-4",
                "HALL-4-4",
                "Küche-001",
                "camera-6",
                &long[..64]
            ]
        );
    }
}
