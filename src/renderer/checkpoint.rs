//! A render that is under way, and its file.

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use super::RenderResult;
use super::scheduler::SampleScheduler;
use crate::error::{Error, Result, require};
use crate::image::CAUSTICS;
use crate::image::{Image, Metadata, open_exr};
use crate::postprocess::{FORMAT, FilmSnapshot, Levels, Tile};
use crate::settings::{Caustics, Settings};

/// The channel that marks the pixels which are not clean yet.
const NOISY: &str = "noisy";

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

    /// One that was begun without caustics must go on without them, or they would be too faint.
    pub(crate) fn adapted(&self, settings: &Settings) -> Settings {
        let lacks_them = self.capacity != 0 && self.metadata.get(CAUSTICS).is_none();
        let caustics = if lacks_them { Caustics::Off } else { settings.caustics };
        Settings { caustics, ..settings.clone() }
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
        let mut levels = || {
            Some(Levels {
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
                checkpoint.image = Some(Image { stops, ..image });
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
