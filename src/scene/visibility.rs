//! Which rays find an instance or a light.

/// Where an instance or a light shows. Ray queries ignore it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Visibility {
    /// Whether the camera sees it, directly or through a clear sheet or pane of glass. It never sees a
    /// point or spot light.
    pub camera: bool,
    /// Whether it shows in reflections and refractions, sharp or blurred. A light that does not has no
    /// highlights and no caustics, and lights only matte surfaces.
    pub reflections: bool,
    /// Whether it casts shadows. An instance that does not is absent for matte surfaces, so it bounces
    /// no light onto them either. A light that does not shines through everything.
    pub shadows: bool,
}

impl Visibility {
    /// Everywhere, which is the default.
    pub const ALL: Self = Self { camera: true, reflections: true, shadows: true };

    /// Whether it is hidden from nothing but, perhaps, the camera.
    pub(crate) fn is_all_lighting(self) -> bool {
        self.reflections && self.shadows
    }
}

impl Default for Visibility {
    fn default() -> Self {
        Self::ALL
    }
}
