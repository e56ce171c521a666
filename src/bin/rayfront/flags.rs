//! The flags of the render options, made from the library's list of them.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use rayfront::{ImageFormat, OptionGroup, OptionInfo, Overrides, RenderOptions, VideoFormat};

use crate::output::printable;

/// Picks the options that a command takes.
pub trait OptionFilter {
    fn has(option: &OptionInfo) -> bool;
}

pub struct Every;
/// What a file shows.
pub struct FileOptions;
/// What is made of the samples.
pub struct OutputOptions;
pub struct BakingOptions;

impl OptionFilter for Every {
    fn has(_: &OptionInfo) -> bool {
        true
    }
}

impl OptionFilter for FileOptions {
    fn has(option: &OptionInfo) -> bool {
        option.group() == OptionGroup::File
    }
}

impl OptionFilter for OutputOptions {
    fn has(option: &OptionInfo) -> bool {
        option.group() == OptionGroup::Output
    }
}

impl OptionFilter for BakingOptions {
    fn has(option: &OptionInfo) -> bool {
        option.applies_to_baking()
    }
}

pub struct Flags<S> {
    pub overrides: Overrides,
    filter: PhantomData<S>,
}

impl<S: OptionFilter> Flags<S> {
    fn options() -> impl Iterator<Item = &'static OptionInfo> {
        RenderOptions::ALL.iter().filter(|option| S::has(option))
    }

    fn flag(option: &'static OptionInfo) -> Arg {
        let conflicts = Self::options().filter(|other| option.conflicts_with(other));
        let flag = Arg::new(option.name())
            .long(option.flag())
            .aliases((option.name() == "colour").then_some("color"))
            .help(option.help())
            .help_heading(format!("{:?}", option.group()))
            .conflicts_with_all(conflicts.map(OptionInfo::name));
        let check = |text: &str| match option.set(&mut RenderOptions::default(), text) {
            Ok(()) => Ok(text.to_owned()),
            Err(error) => Err(printable(&error.to_string())),
        };
        match option.value_name() {
            // `--flag=no` turns off what a scene file turns on.
            _ if option.is_switch() => flag
                .value_name("yes|no")
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("yes")
                .value_parser(check),
            Some(name) => flag.value_name(name).value_parser(check),
            None => flag
                .value_name(option.name().to_uppercase())
                .ignore_case(true)
                .value_parser(PossibleValuesParser::new(option.choices())),
        }
    }
}

impl<S: OptionFilter> Args for Flags<S> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::options().map(Self::flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S: OptionFilter> FromArgMatches for Flags<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self { overrides: Overrides::default(), filter: PhantomData };
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let invalid = |error| clap::Error::raw(clap::error::ErrorKind::InvalidValue, error);
        Self::options().try_for_each(|option| match matches.get_one::<String>(option.name()) {
            Some(text) => self.overrides.set(option, text).map_err(invalid),
            None => Ok(()),
        })
    }
}

/// Reads the value of another flag as that of the named option is read.
fn like<T>(name: &str, text: &str, field: fn(RenderOptions) -> Option<T>) -> Result<T, String> {
    let mut options = RenderOptions::default();
    let set = RenderOptions::option(name).map(|option| option.set(&mut options, text));
    set.transpose().map_err(|error| printable(&error.to_string()))?;
    field(options).ok_or_else(|| format!("'{text}' is not a number"))
}

pub fn seconds(text: &str) -> Result<std::time::Duration, String> {
    like("time", text, |options| options.time.map(std::time::Duration::from_secs_f32))
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    like("size", text, |options| options.size)
}

pub fn image_path(text: &str) -> Result<PathBuf, &'static str> {
    let format = ImageFormat::of(Path::new(text));
    format.map(|_| text.into()).map_err(|_| "the name must end in .png, .jpg, .webp or .exr")
}

pub fn image_or_video_path(text: &str) -> Result<PathBuf, String> {
    let videos = "for a sequence also in .mp4, .mov, .mkv, .webm, .gif or .apng";
    match VideoFormat::of(text) {
        Some(_) => Ok(text.into()),
        None => image_path(text).map_err(|rule| format!("{rule}, or {videos}")),
    }
}
