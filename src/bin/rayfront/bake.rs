//! `rayfront bake`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rayfront::{
    BakeOptions, BakeTarget, Baked, Choice, Image, ImageFormat, InstanceId, OutputFile, Primary,
    RenderJob, Renderer, Scene, Unwrap,
};

use crate::adapter::AdapterChoice;
use crate::flags::{BakingOptions, Flags};
use crate::load::{self, LoadedJob};
use crate::output::{tell, warn_of_no_effect};
use crate::stats::{self, Stats};
use crate::terminal::Terminal;
use crate::weights::WeightsChoice;
use crate::{signals, stored_tuning};

/// An error lists no more of a scene's objects.
const MOST_NAMES: usize = 20;

#[derive(Args)]
#[command(
    mut_arg("size", |size| size.help("The map's size in texels [default: 1024x1024, or more if a new unwrap needs it]")),
    mut_arg("spp", |spp| spp.help(
        "Samples a texel; with `noise` or `time`, the most [default: 256, or 16 on a software \
         adapter; for vertices, 16 times that]"
    )),
    mut_arg("tone", |tone| tone.help("The tone curve, for every format but EXR [default: linear]")),
    after_help = "\
Examples:
  rayfront bake room.glb -o light.exr --env sky --size 2048x2048
  rayfront bake room.glb -o floor.png --object Floor
  rayfront bake part.stl -o part.glb --mode ao
  rayfront bake scan.ply -o lit.glb --target vertices"
)]
pub struct Bake {
    /// A model, several that make an assembly, or a .toml scene file
    #[arg(value_name = "SCENE", required = true)]
    files: Vec<PathBuf>,
    /// The map as .exr, .png, .jpg or .webp, or the scene with what was baked as .glb
    #[arg(short, long, value_name = "OUT", value_parser = output_path)]
    output: PathBuf,
    /// Also write the scene with the map and its UVs [default: OUT.baked.glb, if it was unwrapped]
    #[arg(long, value_name = "FILE.glb", value_parser = model_path)]
    model: Option<PathBuf>,
    /// Bake only this object, or with NAME* all that begin so; give it again for more [default: every mesh]
    #[arg(long, value_name = "NAME|INDEX")]
    object: Vec<String>,
    /// What holds the light: one map, or the colours of the vertices [default: texture]
    #[arg(long, ignore_case = true, value_parser = choice::<BakeTarget>())]
    target: Option<BakeTarget>,
    /// When objects get new UVs; `auto` keeps their last set if it suits one map [default: auto]
    #[arg(long, ignore_case = true, value_parser = choice::<Unwrap>())]
    unwrap: Option<Unwrap>,
    /// The texels between the charts of a new unwrap [default: 4]
    #[arg(long, value_name = "TEXELS", value_parser = clap::value_parser!(u32).range(0..=64))]
    margin: Option<u32>,
    /// Write times and the ray count as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    weights: WeightsChoice,
    #[command(flatten)]
    adapter: AdapterChoice,
    #[command(flatten)]
    flags: Flags<BakingOptions>,
}

impl Bake {
    pub async fn run(self) -> Result<()> {
        let has_map = self.target != Some(BakeTarget::Vertices);
        let name = self.output.display();
        ensure!(
            has_map || is_glb(&self.output),
            "{name}: only a .glb file can hold vertex colours"
        );
        for path in self.model.iter().chain([&self.output]) {
            OutputFile::claim(path)?;
        }
        let stats_file = self.stats.as_deref().map(OutputFile::claim).transpose()?;
        let overrides = self.flags.overrides.clone().for_baking();
        let LoadedJob { mut job, load_time, name } = load::job(&self.files, &overrides)?;
        let spare_model = self.check_files(&job)?;
        let options = self.options(job.scene(), &name)?;
        if let Ok(format) = ImageFormat::of(&self.output) {
            let unused = overrides.values().without_effect_in(format, job.options());
            unused.iter().for_each(|warning| tell("warning", warning));
        }

        let weights = if has_map { self.weights.for_image(job.options())? } else { None };
        let opening = self.adapter.open_for_rendering(Primary::Traced, job.options().traversal);
        let (gpu, traversal) = opening.await?;
        let mut renderer = Renderer::new(&gpu)?;
        renderer.set_weights(weights);
        let mut terminal = Terminal::new(&self.adapter, traversal, &gpu, load_time);
        signals::catch_interrupt()?;
        let outcome = job.bake(&mut renderer, &options, &mut terminal).await;
        terminal.clear_bar();
        let Some(baked) = outcome? else {
            tell("stopped", "nothing had been baked yet");
            if let Some(signal) = signals::received() {
                signals::die_of(signal);
            }
            bail!("the bake was stopped");
        };

        if self.margin.is_some() && has_map && !baked.is_unwrapped {
            warn_of_no_effect("margin", "the objects' own UVs are used");
        }
        let model = self.model.clone().or(spare_model.filter(|_| baked.is_unwrapped));
        self.write(&baked, model.as_deref(), &renderer)?;
        let build_time = renderer.scene_stats().build_time;
        let times = [load_time, build_time, baked.compile_time, baked.render_time];
        let stats = Stats::new(renderer.gpu(), times, baked.rays);
        let stats = Stats { samples: Some(baked.samples), paths: Some(baked.paths), ..stats };
        Ok(stats.write(stats_file.as_ref())?)
    }

    fn options(&self, scene: &Scene, scene_name: &str) -> Result<BakeOptions> {
        let mut options = BakeOptions::default();
        for wanted in &self.object {
            options.objects.extend(objects_named(scene, wanted, scene_name)?);
        }
        options.target = self.target.unwrap_or(options.target);
        options.unwrap = self.unwrap.unwrap_or(options.unwrap);
        options.margin = self.margin.unwrap_or(options.margin);
        for (flag, is_given) in
            [("unwrap", self.unwrap.is_some()), ("margin", self.margin.is_some())]
        {
            if is_given && options.target == BakeTarget::Vertices {
                warn_of_no_effect(flag, "vertex colours have no map");
            }
        }
        Ok(options)
    }

    /// Fails if an output would replace an input or another output. Returns where the model goes if it
    /// is unwrapped and no flag names a GLB.
    fn check_files(&self, job: &RenderJob) -> rayfront::Result<Option<PathBuf>> {
        let mut files = job.input_files()?;
        self.weights.add_to(&mut files)?;
        stored_tuning::add_to(&mut files)?;
        files.add_output(&self.output, "the output")?;
        self.model.iter().try_for_each(|path| files.add_output(path, "the baked model"))?;
        self.stats.iter().try_for_each(|path| files.add_output(path, stats::ROLE))?;
        if self.model.is_some() || is_glb(&self.output) {
            return Ok(None);
        }
        // What an earlier bake wrote may be the scene now.
        let mut take = |extension| {
            let path = self.output.with_extension(extension);
            files.add_output(&path, "the baked model").map(|()| Some(path))
        };
        take("baked.glb").or_else(|_| take("rebaked.glb"))
    }

    fn write(&self, baked: &Baked, model: Option<&Path>, renderer: &Renderer) -> Result<()> {
        baked.save(&self.output)?;
        let (seconds, adapter) =
            (baked.render_time.as_secs_f64(), renderer.gpu().adapter_info().name);
        let is_exr = matches!(ImageFormat::of(&self.output), Ok(ImageFormat::Exr));
        let scale = match baked.stops {
            stops if stops == 0.0 || is_exr => String::new(),
            stops => format!(", exposure {stops:+}: multiply it by {}", (-stops).exp2()),
        };
        let size = baked.image.as_ref().map(Image::size);
        let size = size.map(|[width, height]| format!("{width}x{height}, ")).unwrap_or_default();
        let work = format!("{size}{:.0} spp in {seconds:.1} s on {adapter}{scale}", baked.samples);
        tell("wrote", &format!("{} ({work})", self.output.display()));
        if let Some(model) = model {
            baked.save(model)?;
            let uvs =
                if baked.is_unwrapped { ", with the new UVs that the map follows" } else { "" };
            tell("wrote", &format!("{}{uvs}", model.display()));
        }
        if model.is_some() || is_glb(&self.output) {
            baked.left_out_of_glb().iter().for_each(|warning| tell("warning", warning));
        }
        Ok(())
    }
}

/// All that have this name, or else the one with this number. A last `*` stands for any ending.
fn objects_named(scene: &Scene, wanted: &str, scene_name: &str) -> Result<Vec<InstanceId>> {
    let having = |fits: &dyn Fn(InstanceId, &str) -> bool| {
        let found = scene.instances().filter(|(id, instance)| fits(*id, &instance.name));
        Some(Vec::from_iter(found.map(|(id, _)| id))).filter(|found| !found.is_empty())
    };
    let loose = wanted.trim().to_lowercase();
    let found = having(&|_, name| name == wanted)
        .or_else(|| having(&|id, _| wanted.parse() == Ok(id.index())))
        .or_else(|| having(&|_, name| name.to_lowercase() == loose))
        .or_else(|| {
            loose
                .strip_suffix('*')
                .and_then(|start| having(&|_, name| name.to_lowercase().starts_with(start)))
        });
    found.ok_or_else(|| {
        let named = scene.instances().map(|(id, own)| format!("{} '{}'", id.index(), own.name));
        let names = Vec::from_iter(named.take(MOST_NAMES)).join(", ");
        let more = if scene.instances().len() > MOST_NAMES { " and more" } else { "" };
        anyhow::anyhow!("{scene_name}: there is no object '{wanted}'; it has {names}{more}")
    })
}

fn choice<T: Choice + Default + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|own| own.name())).map(|text| {
        let found = T::ALL.iter().find(|own| own.name().eq_ignore_ascii_case(&text));
        found.copied().unwrap_or_default()
    })
}

fn is_glb(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb"))
}

fn output_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_known = is_glb(text.as_ref()) || ImageFormat::of(text).is_ok();
    is_known.then(|| text.into()).ok_or("the name must end in .exr, .png, .jpg, .webp or .glb")
}

fn model_path(text: &str) -> Result<PathBuf, &'static str> {
    is_glb(text.as_ref()).then(|| text.into()).ok_or("the name must end in .glb")
}
