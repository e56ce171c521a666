//! Joins the parts of a frame that was split by samples.

use std::fs::File;
use std::io::BufReader;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{FORMAT, FilmSnapshot, ImageRequest, Levels, tiles};
use crate::error::{Error, Result, require};
use crate::film::{AovMask, Film, MeterReading, Plane, Weights, network_gain_of};
use crate::gpu::Gpu;
use crate::image::{CONTENTS, Image, Metadata, PANORAMA, WEIGHTS, open_exr};
use crate::settings::{Choice, Denoise};

/// OpenEXR files of one frame, each rendered with another [`StoppingCriteria::part`](crate::StoppingCriteria::part).
#[derive(Clone, Debug)]
pub struct PartialRenders {
    /// In the order of their samples, so that the sum does not depend on the order given.
    files: Vec<(Range<u32>, PathBuf)>,
    metadata: Metadata,
    samples: u32,
}

impl PartialRenders {
    /// Reads the files' headers. Fails if two share a sample, or differ in scene or settings.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self> {
        require!(!paths.is_empty(), "there are no parts to merge");
        let mut parts = Self { files: Vec::new(), metadata: Metadata::default(), samples: 0 };
        for path in paths.iter().map(AsRef::as_ref) {
            let metadata = Metadata::of_file(path)?;
            parts.admit(path, metadata).map_err(|error| Error::in_file(path.display(), error))?;
        }
        parts.files.sort_by_key(|(range, _)| range.start);
        Ok(parts)
    }

    fn admit(&mut self, path: &Path, mut metadata: Metadata) -> Result<()> {
        let not_a_part = || Error::Invalid("it was not rendered with --sample-range".into());
        let text = metadata.take("sample-range").ok_or_else(not_a_part)?;
        metadata.check_format(FORMAT)?;
        let range = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
        let range: Range<u32> = range.ok_or_else(not_a_part)?;
        if let Some(((_, first), difference)) =
            self.files.first().zip(metadata.difference(&self.metadata))
        {
            let first = first.display();
            return Err(Error::Invalid(format!(
                "it is not of the same frame as {first}: {difference}"
            )));
        }
        for (other, name) in &self.files {
            let (start, end) = (range.start.max(other.start), range.end.min(other.end));
            require!(
                start >= end,
                "its samples {start}..{end} overlap those of {}",
                name.display()
            );
        }
        self.samples =
            metadata.get("spp").and_then(|text| text.parse().ok()).ok_or_else(not_a_part)?;
        // Notes that only some parts have must still be compared with the rest.
        self.metadata.extend(&metadata);
        self.files.push((range, path.into()));
        Ok(())
    }

    /// What they were all made with.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Another name for [`PartialRenders::metadata`].
    pub fn recipe(&self) -> &Metadata {
        self.metadata()
    }

    /// The samples of the frame that no part has. Without them it is noisier, but as bright.
    pub fn gaps(&self) -> Vec<Range<u32>> {
        let ranges = || self.files.iter().map(|(range, _)| range);
        let ends = [0].into_iter().chain(ranges().map(|range| range.end));
        let starts = ranges().map(|range| range.start).chain([self.samples]);
        ends.zip(starts).map(|(end, start)| end..start).filter(|gap| !gap.is_empty()).collect()
    }

    /// Sums the samples, and then denoises them.
    pub async fn merge(
        &self,
        gpu: &Gpu,
        denoise: Denoise,
        weights: Option<&Weights>,
    ) -> Result<Image> {
        self.merge_within(Film::capacity(gpu), gpu, denoise, weights).await
    }

    pub(crate) async fn merge_within(
        &self,
        capacity: u64,
        gpu: &Gpu,
        denoise: Denoise,
        weights: Option<&Weights>,
    ) -> Result<Image> {
        // The first part's depth and ids stay, and its other channels are replaced.
        let (mut image, mut sum) = read(&self.files[0].1, None)?;
        for (_, path) in &self.files[1..] {
            sum.add(&read(path, Some(&sum))?.1);
        }
        let window = image.window;
        let wraps = self.metadata.get(PANORAMA).is_some() && window.size.x == image.frame[0];
        let tiles = tiles(window, window, wraps, capacity, denoise);
        let mut cells = MeterReading::default();
        for tile in &tiles {
            let reading = sum.film(gpu, tile.kept)?.meter().await?;
            cells.levels.extend(reading.levels);
            cells.incident.extend(reading.incident);
        }
        let levels = Levels::metered(&cells, network_gain_of(&sum.planes[0], window.size()));
        let request = ImageRequest {
            frame: image.frame,
            denoise,
            weights,
            has_alpha: image.channel("A").is_some(),
            has_catchers: sum.planes[Plane::Matte as usize].iter().any(|matte| matte.w != 0.0),
            has_layers: image.channel("id.Y").is_some(),
            levels: Some(levels),
        };
        for tile in tiles {
            tile.paste(&request.image(&sum.film(gpu, tile.film)?, tile.film).await?, &mut image)?;
        }
        levels.label(&mut image);
        image.recipe = self.metadata.clone();
        // Only what may yet be mixed with other samples needs it.
        image.recipe.take(CONTENTS);
        image.recipe.note("denoise", denoise.name());
        request.weights()?.inspect(|weights| image.recipe.note(WEIGHTS, weights.checksum()));
        image.recipe.note("spp", self.files.iter().map(|(range, _)| range.len()).sum::<usize>());
        Ok(image)
    }
}

fn read(path: &Path, like: Option<&FilmSnapshot>) -> Result<(Image, FilmSnapshot)> {
    let in_file = |error: &dyn std::error::Error| Error::in_file(path.display(), error);
    let images = File::open(path).and_then(|file| open_exr::read(BufReader::new(file)));
    let (_, mut image) = images.map_err(|error| in_file(&error))?.swap_remove(0);
    let snapshot = FilmSnapshot::take_from(&mut image).map_err(|error| in_file(&error))?;
    let differs =
        |like: &FilmSnapshot| (like.window, like.aovs()) != (image.window, snapshot.aovs());
    if !matches!(snapshot.aovs(), AovMask { guides: true, matte: true, .. })
        || like.is_some_and(differs)
    {
        return Err(Error::in_file(path.display(), "it has been cropped, or has lost channels"));
    }
    Ok((image, snapshot))
}
