//! A render that is under way, and its file.

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use glam::Vec3;

use super::RenderResult;
use super::scheduler::SampleScheduler;
use crate::error::{Error, Result, require};
use crate::image::{CAUSTICS, Image, Metadata, SEE_THROUGH_GLASS, SHADOW_FADE, open_exr};
use crate::postprocess::{FORMAT, FilmSnapshot, Levels, Tile};
use crate::settings::{Caustics, Settings};

/// The channel that marks the pixels which are not clean yet.
const NOISY: &str = "noisy";
const ILLUMINANT: [&str; 3] = ["illuminant-red", "illuminant-green", "illuminant-blue"];

/// All that a render has gathered; by default nothing. It needs no device, so it outlasts the loss
/// of one.
#[derive(Clone, Debug, Default)]
pub struct Checkpoint {
    pub(super) metadata: Metadata,
    /// What the picture was cut into tiles for; 0 until it has been.
    pub(super) capacity: u64,
    pub(super) levels: Option<Levels>,
    pub(super) tiles_done: usize,
    pub(super) is_finished: bool,
    /// The tiles that are done.
    pub(super) image: Option<Image>,
    pub(super) unfinished: Option<Unfinished>,
    /// The mean over the whole picture of the samples in those tiles.
    pub(super) samples: f64,
    pub(super) rays: u64,
    pub(super) compile_time: Duration,
    pub(super) render_time: Duration,
}

/// The tile that is being sampled.
#[derive(Clone, Debug)]
pub(super) struct Unfinished {
    pub frame: [u32; 2],
    pub snapshot: FilmSnapshot,
    pub scheduler: SampleScheduler,
    pub time: Duration,
}

impl Checkpoint {
    /// Nothing gathered yet. `scene` is whatever tells the scene from others, such as a digest of
    /// its files; if it is empty, a checksum of the scene's contents serves. The image gets
    /// the [`StoppingCriteria::metadata`](crate::StoppingCriteria::metadata) of that.
    pub fn new(scene: Metadata) -> Self {
        Self { metadata: scene, ..Self::default() }
    }

    /// What it is a render of.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Another name for [`Checkpoint::metadata`].
    pub fn recipe(&self) -> &Metadata {
        self.metadata()
    }

    /// Whether [`Checkpoint::into_result`] has an image.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// Another name for [`Checkpoint::into_result`].
    pub fn into_still(self) -> Option<RenderResult> {
        self.into_result()
    }

    /// The image, once it is finished.
    pub fn into_result(self) -> Option<RenderResult> {
        let Self { metadata, samples, rays, compile_time, render_time, .. } = self;
        let image = Image { recipe: metadata, ..self.image.filter(|_| self.is_finished)? };
        Some(RenderResult { image, samples, rays, compile_time, render_time })
    }

    /// Starts on a render, or checks that it is the one already started.
    pub(super) fn admit(&mut self, wanted: Metadata, capacity: u64) -> Result<()> {
        if self.capacity == 0 {
            (self.metadata, self.capacity) = (wanted, capacity);
        } else if let Some(difference) = self.metadata.difference(&wanted) {
            return Err(Error::Invalid(format!(
                "the checkpoint is of another render: {difference}"
            )));
        }
        Ok(())
    }

    /// One that was begun without what later releases do by default must go on without it, or that
    /// would be too faint.
    pub(crate) fn adapted(&self, settings: &Settings) -> Settings {
        let lacks = |note| self.capacity != 0 && self.metadata.get(note).is_none();
        Settings {
            caustics: if lacks(CAUSTICS) { Caustics::Off } else { settings.caustics },
            opaque_glass: lacks(SEE_THROUGH_GLASS) || settings.opaque_glass,
            shadow_fade: if lacks(SHADOW_FADE) { 0.0 } else { settings.shadow_fade },
            ..settings.clone()
        }
    }

    /// What [`Checkpoint::adapted`] leaves out of a render that would have this metadata, in words.
    #[cfg(feature = "import-core")]
    pub(crate) fn lacks(&self, wanted: &Metadata) -> Vec<&'static str> {
        let features = [
            (CAUSTICS, "caustics"),
            (SEE_THROUGH_GLASS, "see-through glass"),
            (SHADOW_FADE, "fading shadows"),
        ];
        let is_lacking = |note| self.metadata.get(note).is_none() && wanted.get(note).is_some();
        features.into_iter().filter_map(|(note, words)| is_lacking(note).then_some(words)).collect()
    }

    /// Fails unless what it holds belongs to these tiles.
    pub(super) fn check(&self, tiles: &[Tile]) -> Result<()> {
        let (done, next) = (tiles.get(..self.tiles_done), tiles.get(self.tiles_done));
        let holds =
            |tile: &Tile| self.image.as_ref().is_some_and(|image| image.window.holds(tile.kept));
        let is_next =
            |tile: &Unfinished| next.is_some_and(|next| next.film == tile.snapshot.window);
        require!(
            done.is_some_and(|done| done.iter().all(holds))
                && self.unfinished.as_ref().is_none_or(is_next),
            "the checkpoint does not fit the picture: it is of another region, or damaged"
        );
        Ok(())
    }

    /// Writes it as an OpenEXR file with up to two parts, `finished` and `unfinished`.
    pub fn write(&self, writer: impl Write + Seek) -> io::Result<()> {
        let mut notes = self.metadata.clone();
        let mut note = |name: &str, value: &dyn ToString| {
            notes.note(&format!("checkpoint/{name}"), value.to_string())
        };
        note("capacity", &self.capacity);
        note("tiles-done", &self.tiles_done);
        note("finished", &self.is_finished);
        note("samples", &self.samples);
        note("rays", &self.rays);
        note("nanoseconds", &self.render_time.as_nanos());
        note("exposure", &self.image.as_ref().map_or(0.0, |image| image.stops));
        if let Some(Levels { stops, network_gain, .. }) = self.levels {
            note("stops", &stops);
            note("gain", &network_gain);
        }
        let metered = self.image.as_ref().map(|image| image.illuminant);
        let illuminant =
            self.levels.map(|levels| levels.illuminant).or(metered).unwrap_or(Vec3::ONE);
        ILLUMINANT.iter().zip(illuminant.to_array()).for_each(|(name, value)| note(name, &value));
        let unfinished = self.unfinished.as_ref().map(|tile| {
            note("first-sample", &tile.scheduler.samples.start);
            note("end-sample", &tile.scheduler.samples.end);
            note("next-pixel", &tile.scheduler.next_pixel);
            note("paths", &tile.scheduler.paths);
            note("tile-nanoseconds", &tile.time.as_nanos());
            let mut image = Image::black(tile.frame, tile.snapshot.window)?;
            tile.snapshot.store(&mut image);
            image.channels.extend(tile.scheduler.mask().map(|mask| (NOISY.into(), mask)));
            Result::<_>::Ok(image)
        });
        let unfinished = unfinished.transpose().map_err(io::Error::other)?;
        let parts = [("finished", &self.image), ("unfinished", &unfinished)].into_iter();
        let parts: Vec<_> =
            parts.filter_map(|(name, image)| Some((Some(name), image.as_ref()?))).collect();
        if parts.is_empty() {
            return Err(io::Error::other("nothing has been rendered yet"));
        }
        open_exr::write(writer, &notes, &parts)
    }

    /// Reads what [`Checkpoint::write`] wrote, in this release or an earlier one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let notes = Metadata::of_file(path)?;
        let read = || {
            require!(notes.get("checkpoint/capacity").is_some(), "this is not a checkpoint");
            notes.check_format(FORMAT)?;
            let parts = File::open(path).and_then(|file| open_exr::read(BufReader::new(file)));
            Self::from_parts(notes, parts.map_err(|error| Error::Invalid(error.to_string()))?)
        };
        read().map_err(|error| Error::in_file(path.display(), error))
    }

    fn from_parts(mut notes: Metadata, parts: Vec<(String, Image)>) -> Result<Self> {
        let notes = &mut notes;
        // The first release did not meter it.
        let illuminant = Vec3::from(ILLUMINANT.map(|name| take(notes, name).unwrap_or(1.0)));
        let mut levels = || {
            Some(Levels {
                illuminant,
                surfaces: None,
                stops: take(notes, "stops").ok()?,
                network_gain: take(notes, "gain").ok()?,
            })
        };
        let mut checkpoint = Self {
            levels: levels(),
            capacity: take(notes, "capacity")?,
            tiles_done: take(notes, "tiles-done")?,
            is_finished: take(notes, "finished")?,
            samples: take(notes, "samples")?,
            rays: take(notes, "rays")?,
            render_time: Duration::from_nanos(take(notes, "nanoseconds")?),
            ..Self::default()
        };
        let stops = take(notes, "exposure")?;
        for (name, mut image) in parts {
            if name == "finished" {
                checkpoint.image = Some(Image { stops, illuminant, ..image });
                continue;
            }
            let mut scheduler = SampleScheduler::over(image.size());
            scheduler.samples = take(notes, "first-sample")?..take(notes, "end-sample")?;
            (scheduler.next_pixel, scheduler.paths) =
                (take(notes, "next-pixel")?, take(notes, "paths")?);
            if let Some(mask) = image.channel(NOISY) {
                scheduler.narrow(|index| mask[index] != 0.0);
            }
            require!(
                scheduler.is_possible(),
                "it is damaged: its place in the picture is impossible"
            );
            let time = Duration::from_nanos(take(notes, "tile-nanoseconds")?);
            let snapshot = FilmSnapshot::take_from(&mut image)?;
            checkpoint.unfinished =
                Some(Unfinished { frame: image.frame, snapshot, scheduler, time });
        }
        require!(
            (1..1 << 32).contains(&checkpoint.capacity),
            "it is damaged: its tiles have no size"
        );
        Ok(Self { metadata: std::mem::take(notes), ..checkpoint })
    }
}

fn take<T: FromStr>(notes: &mut Metadata, name: &str) -> Result<T> {
    let value = notes.take(&format!("checkpoint/{name}")).and_then(|text| text.parse().ok());
    value.ok_or_else(|| Error::Invalid(format!("it is damaged: its {name} cannot be read")))
}
