//! Shows a job's progress and messages, and keeps its statistics.

use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use rayfront::{ControlFlow, Gpu, JobObserver, OutputFile, RenderResult, Renderer, Traversal};

use crate::adapter::AdapterChoice;
use crate::output::{chosen_exposure, tell};
use crate::signals;
use crate::stats::Stats;

const PROGRESS_STEPS: u64 = 10_000;
const ZERO: Duration = Duration::ZERO;

pub struct Terminal<'a> {
    adapter: &'a AdapterChoice,
    traversal: Traversal,
    /// The current frame's.
    bar: Option<ProgressBar>,
    pub stats: Stats,
    pub stats_file: Option<OutputFile>,
    /// The renderer reports the time of its last build until there is another.
    last_build: Option<Duration>,
    /// The frames whose files have all their samples.
    pub finished: usize,
    /// Whether the frames have yet to be joined in one file.
    pub awaits_video: bool,
}

impl<'a> Terminal<'a> {
    pub fn new(
        adapter: &'a AdapterChoice,
        traversal: Traversal,
        gpu: &Gpu,
        load_time: Duration,
    ) -> Self {
        Self {
            adapter,
            traversal,
            bar: None,
            stats: Stats::new(gpu, [load_time, ZERO, ZERO, ZERO], 0),
            stats_file: None,
            last_build: None,
            finished: 0,
            awaits_video: false,
        }
    }

    pub fn clear_bar(&mut self) {
        self.bar.take().inspect(ProgressBar::finish_and_clear);
    }

    fn tell(&self, kind: &str, message: &str) {
        match &self.bar {
            Some(bar) => bar.suspend(|| tell(kind, message)),
            None => tell(kind, message),
        }
    }
}

impl JobObserver for Terminal<'_> {
    fn progress(&mut self, done: f64) -> ControlFlow {
        let bar = self.bar.get_or_insert_with(|| {
            let template = "{wide_bar} {percent:>3}%  {elapsed} gone, {eta} left";
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            ProgressBar::new(PROGRESS_STEPS).with_style(style)
        });
        bar.set_position((done * PROGRESS_STEPS as f64) as u64);
        signals::request()
    }

    fn warning(&mut self, message: &str) {
        self.tell("warning", message);
    }

    fn resumed(&mut self, checkpoint: &Path) {
        self.tell("resuming", &format!("from {}", checkpoint.display()));
    }

    fn skipped(&mut self, file: &Path) {
        self.clear_bar();
        self.finished += 1;
        self.tell("skipped", &format!("{}, which is finished", file.display()));
    }

    fn wrote(
        &mut self,
        file: &Path,
        result: &RenderResult,
        renderer: &Renderer,
    ) -> rayfront::Result<()> {
        self.clear_bar();
        self.finished += usize::from(result.image.recipe.get("interrupted").is_none());
        let build_time = renderer.scene_stats().build_time;
        let is_rebuilt = self.last_build.replace(build_time) != Some(build_time);
        self.stats.add(result, if is_rebuilt { build_time } else { ZERO });
        let work =
            format!("{:.0} spp in {:.1} s", result.samples, result.render_time.as_secs_f64());
        let adapter = renderer.gpu().adapter_info().name;
        let exposure = chosen_exposure(&result.image);
        self.tell("wrote", &format!("{} ({work} on {adapter}{exposure})", file.display()));
        self.stats.write(self.stats_file.as_ref())
    }

    fn wrote_video(&mut self, file: &Path, frames: u32) {
        self.clear_bar();
        self.awaits_video = false;
        let plural = if frames == 1 { "" } else { "s" };
        self.tell("wrote", &format!("{} ({frames} frame{plural})", file.display()));
    }

    async fn replace_device(&mut self, _: &Gpu) -> rayfront::Result<Gpu> {
        self.adapter.open_for(self.traversal).await
    }
}
