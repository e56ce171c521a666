//! Rectangles of pixels.

use glam::UVec2;

/// A rectangle of pixels, counted from an image's top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    pub(crate) origin: UVec2,
    pub(crate) size: UVec2,
}

impl Region {
    /// From its top left corner, and its width and height.
    pub fn new(origin: [u32; 2], size: [u32; 2]) -> Self {
        Self { origin: origin.into(), size: size.into() }
    }

    /// Its top left corner.
    pub fn origin(self) -> [u32; 2] {
        self.origin.into()
    }

    /// Its width and height.
    pub fn size(self) -> [u32; 2] {
        self.size.into()
    }

    pub(crate) fn whole(size: [u32; 2]) -> Self {
        Self::new([0, 0], size)
    }

    pub(crate) fn between(origin: UVec2, end: UVec2) -> Self {
        Self { origin, size: end.saturating_sub(origin) }
    }

    pub(crate) fn end(self) -> UVec2 {
        self.origin.saturating_add(self.size)
    }

    pub(crate) fn area(self) -> usize {
        (self.size.x as usize).saturating_mul(self.size.y as usize)
    }

    pub(crate) fn holds(self, other: Self) -> bool {
        self.overlap(other) == other
    }

    pub(crate) fn overlap(self, other: Self) -> Self {
        Self::between(self.origin.max(other.origin), self.end().min(other.end()))
    }

    pub(crate) fn grown(self, by: u32) -> Self {
        Self::between(self.origin.saturating_sub(UVec2::splat(by)), self.end() + by)
    }

    /// The pixels that it touches when an image of size `from` is resized to `to`.
    pub(crate) fn scaled(self, from: [u32; 2], to: [u32; 2]) -> Self {
        let (from, to) = (UVec2::from(from), UVec2::from(to));
        Self::between(self.origin * to / from, (self.end() * to + from - 1) / from)
    }

    /// As few pieces as it takes for each to be at most `most`, of about one size.
    pub(crate) fn split(self, most: UVec2) -> impl Iterator<Item = Self> {
        let counts = (self.size + most - 1) / most;
        let corner = move |cell: UVec2| self.origin + self.size * cell / counts;
        (0..counts.element_product()).map(move |index| {
            let cell = UVec2::new(index % counts.x, index / counts.x);
            Self::between(corner(cell), corner(cell + 1))
        })
    }

    /// Copies those of its pixels that lie in both `part` and `to`.
    pub(crate) fn copy<T: Copy>(self, pixels: &[T], part: Self, to: Self, target: &mut [T]) {
        let shared = self.overlap(part).overlap(to);
        for y in shared.origin.y..shared.end().y {
            let row = |within: Self| {
                let at = UVec2::new(shared.origin.x, y) - within.origin;
                let start = at.y as usize * within.size.x as usize + at.x as usize;
                start..start + shared.size.x as usize
            };
            target[row(to)].copy_from_slice(&pixels[row(self)]);
        }
    }

    /// The pixels of a region within it.
    pub(crate) fn crop<T: bytemuck::Pod>(self, pixels: &[T], to: Self) -> Vec<T> {
        let mut cropped = bytemuck::zeroed_vec(to.area());
        self.copy(pixels, to, to, &mut cropped);
        cropped
    }

    /// As [`Region::crop`], with its columns repeated to the right, as a panorama's are.
    pub(crate) fn crop_around<T: bytemuck::Pod>(self, pixels: &[T], to: Self) -> Vec<T> {
        let mut cropped = bytemuck::zeroed_vec(to.area());
        for left in (self.origin.x..to.end().x).step_by(self.size.x as usize) {
            let repeat = Self { origin: self.origin.with_x(left), ..self };
            if repeat.overlap(to).area() > 0 {
                repeat.copy(pixels, to, to, &mut cropped);
            }
        }
        cropped
    }
}

/// `X,Y,WIDTH,HEIGHT`.
impl std::fmt::Display for Region {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{},{},{},{}", self.origin.x, self.origin.y, self.size.x, self.size.y)
    }
}
