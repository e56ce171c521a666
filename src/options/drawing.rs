//! What the options for sections and edges do.

use std::borrow::Cow;

use super::RenderOptions;
use crate::error::Result;
use crate::scene::{Scene, Section};
use crate::settings::Edges;

impl RenderOptions {
    /// What `clip` and the options beside it ask [`Scene::cut`] for.
    pub fn section(&self) -> Option<Section> {
        Some(Section {
            planes: self.clip.clone()?,
            cuts_at_each: self.clip_each == Some(true),
            cap_colour: self.cap_colour,
        })
    }

    /// Cuts the scene, if that is asked for.
    pub(crate) fn cut(&self, scene: &mut Scene) -> Result<()> {
        self.section().map_or(Ok(()), |section| scene.cut(&section))
    }

    /// What the section leaves of a scene, for framing it. The next cut of the scene reuses the work.
    pub(crate) fn remains_of<'a>(&self, scene: &'a Scene) -> Result<Cow<'a, Scene>> {
        let mut remains = Cow::Borrowed(scene);
        self.section().map(|section| remains.to_mut().cut(&section)).transpose()?;
        Ok(remains)
    }

    pub(super) fn edge_style(&self) -> Option<Edges> {
        let usual = Edges::default();
        (self.edges == Some(true)).then(|| Edges {
            width: self.edge_width.unwrap_or(usual.width),
            crease_angle: self.edge_angle.map_or(usual.crease_angle, f32::to_radians),
            colour: self.edge_colour.unwrap_or(usual.colour),
        })
    }
}
