//! Sparse grids of values, which give smoke, clouds and fire their shape.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3, IVec3};

use super::stamp;
use crate::error::{Error, Result, require};
use crate::math::Bounds;

/// A leaf is a cube with this many voxels along a side, as in OpenVDB.
pub(crate) const LEAF_SIDE: i32 = 8;
pub(crate) const LEAF_VOXELS: usize = 512;

/// Of leaves whose voxels differ, which take 2 KiB each.
const MAX_DENSE_LEAVES: usize = if usize::BITS > 32 { 1 << 20 } else { 1 << 18 };
/// With those that are filled evenly.
const MAX_LEAVES: usize = 4 * MAX_DENSE_LEAVES;
/// Of the box around the values, which the device covers with a dense table of blocks.
const MAX_BOX_VOXELS: f64 = (1u64 << 36) as f64;
const MAX_SIDE: i32 = 1 << 15;
/// No voxel's coordinate is further from 0, so sums of two cannot overflow.
const MAX_COORDINATE: i32 = 1 << 29;

#[derive(Clone, PartialEq)]
pub(crate) enum Leaf {
    Uniform(f32),
    /// By [`voxel_number`].
    Dense(Box<[f32; LEAF_VOXELS]>),
}

impl Leaf {
    pub fn value(&self, number: usize) -> f32 {
        match self {
            Self::Uniform(value) => *value,
            Self::Dense(values) => values[number],
        }
    }

    fn values(&self) -> &[f32] {
        match self {
            Self::Uniform(value) => std::slice::from_ref(value),
            Self::Dense(values) => &values[..],
        }
    }

    /// The lowest and the highest corner of the voxels that are not 0.
    fn occupied(&self) -> [IVec3; 2] {
        let Self::Dense(values) = self else { return [IVec3::ZERO, IVec3::splat(LEAF_SIDE - 1)] };
        let voxels = (0..LEAF_VOXELS).filter(|&number| values[number] > 0.0).map(voxel_in_leaf);
        voxels.fold([IVec3::MAX, IVec3::MIN], |[min, max], at| [min.min(at), max.max(at)])
    }
}

/// A voxel's place in its leaf. It runs through z fastest.
pub(crate) fn voxel_number(voxel: IVec3) -> usize {
    let within = voxel & (LEAF_SIDE - 1);
    (within.x << 6 | within.y << 3 | within.z) as usize
}

/// The inverse of [`voxel_number`].
pub(crate) fn voxel_in_leaf(number: usize) -> IVec3 {
    IVec3::new(number as i32 >> 6, number as i32 >> 3, number as i32) & (LEAF_SIDE - 1)
}

/// Values at the points with whole coordinates, which are blended linearly between them. Only those
/// above 0 take memory.
#[derive(Clone)]
pub struct Grid {
    /// By their lowest voxel over `LEAF_SIDE`. None is all zeros.
    leaves: HashMap<IVec3, Leaf>,
    transform: DAffine3,
    /// In voxels. The grid is 0 outside.
    support: Bounds,
    max_value: f32,
    pub(crate) stamp: u64,
}

impl Grid {
    /// From a dense array, in which the voxel (x, y, z) is `values[(x * size[1] + y) * size[2] + z]`.
    /// `transform` takes a voxel's coordinates to its centre. Negative values count as 0.
    pub fn new(size: [usize; 3], values: &[f32], transform: DAffine3) -> Result<Self> {
        let [x, y, z] = size;
        let count = x.checked_mul(y).and_then(|area| area.checked_mul(z));
        require!(count == Some(values.len()), "{} values for {x}x{y}x{z} voxels", values.len());
        GridBuilder::check_box(DVec3::from(size.map(|side| side as f64)))?;
        let size = IVec3::from(size.map(|side| side as i32));
        GridBuilder::sampled(size, |at| {
            values[(at.x as usize * y + at.y as usize) * z + at.z as usize]
        })?
        .finish(transform)
    }

    /// From a voxel's coordinates to the space of the mesh.
    pub fn transform(&self) -> DAffine3 {
        self.transform
    }

    /// A box around all that is above 0, in the space of the mesh.
    pub fn bounds(&self) -> Bounds {
        self.support.transformed(&self.transform)
    }

    /// The largest value.
    pub fn max_value(&self) -> f32 {
        self.max_value
    }

    /// How many voxels are above 0.
    pub fn voxel_count(&self) -> u64 {
        let count = |leaf: &Leaf| {
            let above = leaf.values().iter().filter(|&&value| value > 0.0).count();
            (above * LEAF_VOXELS / leaf.values().len()) as u64
        };
        self.leaves.values().map(count).sum()
    }

    /// The value of one voxel.
    pub fn voxel(&self, at: IVec3) -> f32 {
        self.leaf(at >> 3).map_or(0.0, |leaf| leaf.value(voxel_number(at)))
    }

    /// The value at a point in the space of the mesh.
    pub fn value_at(&self, point: DVec3) -> f32 {
        let place = self.transform.inverse().transform_point3(point);
        if !self.support.contains(place) {
            return 0.0;
        }
        let (low, share) = (place.floor().as_ivec3(), (place - place.floor()).as_vec3());
        let term = |corner: i32| {
            let step = IVec3::new(corner, corner >> 1, corner >> 2) & 1;
            self.voxel(low + step) * (1.0 - (step.as_vec3() - share).abs()).element_product()
        };
        (0..8).map(term).sum()
    }

    /// Makes it 0 outside a box, which is in voxels.
    #[cfg(feature = "import-core")]
    pub(crate) fn cropped(mut self, min: DVec3, max: DVec3) -> Self {
        self.support = Bounds { min: self.support.min.max(min), max: self.support.max.min(max) };
        Self { stamp: stamp(), ..self }
    }

    /// A copy with a new value for each voxel that is above 0, given its centre in the space of the mesh.
    #[cfg(feature = "import-core")]
    pub(crate) fn mapped(&self, change: impl Fn(DVec3, f32) -> f32) -> Result<Self> {
        let mut builder = GridBuilder::default();
        for (place, leaf) in self.leaves() {
            let values = std::array::from_fn(|number| {
                let voxel = place * LEAF_SIDE + voxel_in_leaf(number);
                let (centre, value) =
                    (self.transform.transform_point3(voxel.into()), leaf.value(number));
                if value > 0.0 { change(centre, value) } else { 0.0 }
            });
            builder.set_leaf(place * LEAF_SIDE, &values)?;
        }
        Ok(builder.finish(self.transform)?.cropped(self.support.min, self.support.max))
    }

    pub(crate) fn support(&self) -> Bounds {
        self.support
    }

    pub(crate) fn leaf(&self, place: IVec3) -> Option<&Leaf> {
        self.leaves.get(&place)
    }

    /// In a fixed order.
    pub(crate) fn leaves(&self) -> impl Iterator<Item = (IVec3, &Leaf)> {
        let mut all: Vec<_> = self.leaves.iter().map(|(&place, leaf)| (place, leaf)).collect();
        all.sort_unstable_by_key(|(place, _)| place.to_array());
        all.into_iter()
    }

    pub(crate) fn checksum(&self) -> u32 {
        let mut sum = crc32fast::Hasher::new();
        sum.update(format!("{self:?}").as_bytes());
        for (place, leaf) in self.leaves() {
            sum.update(bytemuck::bytes_of(&place));
            sum.update(bytemuck::cast_slice(leaf.values()));
        }
        sum.finalize()
    }
}

impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        self.stamp == other.stamp
            || (self.transform, self.support, &self.leaves)
                == (other.transform, other.support, &other.leaves)
    }
}

impl std::fmt::Debug for Grid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Grid")
            .field("leaves", &self.leaves.len())
            .field("transform", &self.transform)
            .field("support", &self.support)
            .finish_non_exhaustive()
    }
}

/// Makes a grid a leaf at a time, and refuses one that is too large before it takes the memory.
#[derive(Default)]
pub(crate) struct GridBuilder {
    leaves: HashMap<IVec3, Leaf>,
    dense_leaves: usize,
}

impl GridBuilder {
    /// With the voxels from 0 up to `size`.
    pub fn sampled(size: IVec3, value_of: impl Fn(IVec3) -> f32) -> Result<Self> {
        Self::check_box(size.into())?;
        let mut builder = Self::default();
        for origin in leaf_origins(size) {
            let values = std::array::from_fn(|number| {
                let voxel = origin + voxel_in_leaf(number);
                if voxel.cmplt(size).all() { value_of(voxel) } else { 0.0 }
            });
            builder.set_leaf(origin, &values)?;
        }
        Ok(builder)
    }

    /// `origin` is the leaf's lowest voxel, and the values go by [`voxel_number`].
    pub fn set_leaf(&mut self, origin: IVec3, values: &[f32; LEAF_VOXELS]) -> Result<()> {
        check_origin(origin)?;
        if let Some(number) = values.iter().position(|value| !value.is_finite()) {
            let (voxel, value) = (origin + voxel_in_leaf(number), values[number]);
            return Err(Error::Invalid(format!("the voxel at {voxel} has the value {value}")));
        }
        let values = values.map(|value| if value > 0.0 { value } else { 0.0 });
        if values.iter().all(|&value| value == values[0]) {
            return self.fill(origin, LEAF_SIDE, values[0]);
        }
        self.dense_leaves += 1;
        Self::check_leaves(self.dense_leaves as u64, self.leaves.len() as u64 + 1)?;
        self.leaves.insert(origin >> 3, Leaf::Dense(Box::new(values)));
        Ok(())
    }

    /// Gives one value to a cube of whole leaves, whose `side` is in voxels. 0 leaves it as it is.
    pub fn fill(&mut self, origin: IVec3, side: i32, value: f32) -> Result<()> {
        require!(value.is_finite(), "the voxels from {origin} have the value {value}");
        if value <= 0.0 {
            return Ok(());
        }
        check_origin(origin)?;
        let count = (side.clamp(0, MAX_SIDE) as u64).pow(3) / LEAF_VOXELS as u64;
        Self::check_leaves(0, self.leaves.len() as u64 + count)?;
        let filled = |step: IVec3| ((origin + step) >> 3, Leaf::Uniform(value));
        self.leaves.extend(leaf_origins(IVec3::splat(side)).map(filled));
        Ok(())
    }

    /// Fails if a grid cannot have this many leaves whose voxels differ, and this many in all.
    pub fn check_leaves(dense: u64, all: u64) -> Result<()> {
        for (count, most, what) in
            [(dense, MAX_DENSE_LEAVES, "varying"), (all, MAX_LEAVES, "filled")]
        {
            if count > most as u64 {
                let most = most as u64 * LEAF_VOXELS as u64;
                return Err(Error::Limit(format!("a grid holds at most {most} {what} voxels")));
            }
        }
        Ok(())
    }

    /// Fails if a grid cannot span this many voxels.
    pub fn check_box(size: DVec3) -> Result<()> {
        if size.max_element() <= MAX_SIDE.into() && size.element_product() <= MAX_BOX_VOXELS {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "the grid spans {}x{}x{} voxels, which is past the limit of {MAX_SIDE} along a side \
             and 4096³ in all",
            size.x, size.y, size.z
        )))
    }

    /// `transform` is as in [`Grid::new`].
    pub fn finish(self, transform: DAffine3) -> Result<Grid> {
        require!(
            transform.as_affine3a().is_finite() && transform.inverse().as_affine3a().is_finite(),
            "the grid's transform is not finite, or flattens it"
        );
        let corners = self.leaves.iter().flat_map(|(&place, leaf)| {
            leaf.occupied().map(|within| (place * LEAF_SIDE + within).as_dvec3())
        });
        let voxels = Bounds::around(corners);
        Self::check_box(voxels.size() + 1.0)?;
        let max_value = self.leaves.values().flat_map(Leaf::values).copied().fold(0.0, f32::max);
        // A value fades out towards the next voxel.
        let support = Bounds { min: voxels.min - 1.0, max: voxels.max + 1.0 };
        Ok(Grid { leaves: self.leaves, transform, support, max_value, stamp: stamp() })
    }
}

fn check_origin(origin: IVec3) -> Result<()> {
    let is_near =
        origin.clamp(IVec3::splat(-MAX_COORDINATE), IVec3::splat(MAX_COORDINATE)) == origin;
    require!(is_near && origin & (LEAF_SIDE - 1) == IVec3::ZERO, "no leaf can start at {origin}");
    Ok(())
}

/// Of the leaves that hold the voxels from 0 up to `size`.
fn leaf_origins(size: IVec3) -> impl Iterator<Item = IVec3> {
    let along = move |axis: usize| (0..size[axis]).step_by(LEAF_SIDE as usize);
    along(0)
        .flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| IVec3::new(x, y, z))))
}

/// The grids of one volume. Its material's [`GridMedium`](super::GridMedium) says what they mean.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VolumeGrids {
    /// Where it absorbs and scatters light.
    pub density: Option<Arc<Grid>>,
    /// How brightly it glows.
    pub emission: Option<Arc<Grid>>,
    /// Colours the glow as a black body. Without an emission grid, it gives the brightness too.
    pub temperature: Option<Arc<Grid>>,
}

impl VolumeGrids {
    /// Smoke or a cloud that does not glow.
    pub fn of_density(density: impl Into<Arc<Grid>>) -> Self {
        Self { density: Some(density.into()), ..Self::default() }
    }

    /// The density, the emission and the temperature.
    pub(crate) fn each(&self) -> [Option<&Arc<Grid>>; 3] {
        [&self.density, &self.emission, &self.temperature].map(Option::as_ref)
    }

    /// Around all that absorbs or glows.
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::union_of(self.density.iter().chain(self.glow()).map(|grid| grid.bounds()))
    }

    /// The grid that says where it glows.
    pub(crate) fn glow(&self) -> Option<&Arc<Grid>> {
        self.emission.as_ref().or(self.temperature.as_ref())
    }
}
