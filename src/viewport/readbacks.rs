//! What a viewport reads back from the device. Answers come some updates after they are asked for.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use glam::Vec3;
use web_time::Instant;

use crate::error::Result;
use crate::film::{FilmView, Meter, MeterReading, network_gain};
use crate::gpu::{Gpu, PassTimes, Stopwatch};
use crate::image::{illuminant_for, stops_for};
use crate::trace::{Counters, Pool};

/// A change of exposure smaller than this is not worth showing the picture again for.
const LEAST_STOPS: f32 = 0.02;
/// Nor is such a change in the light's colour.
const LEAST_TINT: f32 = 0.005;

/// A future that is `Send` wherever wgpu's objects are.
trait DeviceFuture<T>: Future<Output = Result<T>> + wgpu::WasmNotSend {}
impl<T, F: Future<Output = Result<T>> + wgpu::WasmNotSend> DeviceFuture<T> for F {}

struct Pending<T>(Option<Pin<Box<dyn DeviceFuture<T>>>>);

impl<T> Pending<T> {
    fn answer(&mut self) -> Result<Option<T>> {
        let polled = self
            .0
            .as_mut()
            .map(|reading| reading.as_mut().poll(&mut Context::from_waker(Waker::noop())));
        let Some(Poll::Ready(answer)) = polled else { return Ok(None) };
        self.0 = None;
        answer.map(Some)
    }
}

pub(super) struct Readbacks {
    gpu: Gpu,
    meter: Meter,
    /// The meter's cells, and the rays traced since a time.
    film: Pending<(MeterReading, Counters, Instant)>,
    times: Pending<PassTimes>,
    /// None until the scene has been metered.
    pub exposure: Option<f32>,
    pub illuminant: Vec3,
    /// Whether those two have gone only part of the way to the meter's last answer.
    pub is_adapting: bool,
    pub network_gain: Option<f32>,
    pub rays_per_second: f64,
    pub pass_times: Option<Vec<(&'static str, Duration)>>,
}

impl Readbacks {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            meter: Meter::new(gpu)?,
            film: Pending(None),
            times: Pending(None),
            exposure: None,
            illuminant: Vec3::ONE,
            is_adapting: false,
            network_gain: None,
            rays_per_second: 0.0,
            pass_times: None,
        })
    }

    pub fn is_metering(&self) -> bool {
        self.film.0.is_some()
    }

    pub fn is_timing(&self) -> bool {
        self.times.0.is_some()
    }

    /// `started` is when the counters were cleared.
    pub fn meter(&mut self, film: &FilmView, pool: &Pool, started: Instant) {
        let (cells, counters) = (self.meter.read(film), Counters::read(&self.gpu, pool));
        self.film.0 = Some(Box::pin(async move { Ok((cells.await?, counters.await?, started)) }));
    }

    pub fn time(&mut self, stopwatch: &mut Stopwatch) {
        self.times.0 = Some(Box::pin(stopwatch.read(&self.gpu)));
    }

    /// Takes in the answers that have come. While `moving`, the exposure and white balance adapt gradually.
    pub fn collect(&mut self, moving: bool) -> Result<()> {
        if let Some((cells, counters, started)) = self.film.answer()? {
            self.network_gain = Some(network_gain(cells.levels.iter().map(|cell| cell.z)));
            self.is_adapting = moving && self.exposure.is_some();
            let share = if self.is_adapting { 0.2 } else { 1.0 };
            let illuminant = illuminant_for(&cells.incident);
            if !illuminant.abs_diff_eq(self.illuminant, LEAST_TINT) {
                self.illuminant = self.illuminant.lerp(illuminant, share);
            }
            let wanted = stops_for(&cells.levels);
            let exposure = self.exposure.get_or_insert(wanted);
            if (wanted - *exposure).abs() > LEAST_STOPS {
                *exposure += (wanted - *exposure) * share;
            }
            let rays: u64 = counters.rays.iter().sum();
            self.rays_per_second = rays as f64 / started.elapsed().as_secs_f64().max(1e-6);
        }
        self.pass_times = self.times.answer()?.or(self.pass_times.take());
        Ok(())
    }
}
