//! `rayfront tune`.

mod search;
mod trial;

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Args;
use rayfront::{Gpu, Traversal};
use serde::Serialize;

use crate::stored_tuning::{self, Choices};
use search::{Outcome, search};
use trial::Trials;

use crate::{AdapterChoice, flags, output};

#[derive(Args)]
#[command(after_help = "\
Examples:
  rayfront tune
  rayfront tune --adapter 1 --dry-run --json
  rayfront tune --forget")]
pub struct Tune {
    /// Start no further trial after this long
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds, default_value = "90")]
    time: Duration,
    /// The size of the trial images [default: 1920x1080, or 480x270 on a software adapter]
    #[arg(long, value_name = "WxH", value_parser = flags::size)]
    size: Option<[u32; 2]>,
    /// Only print the results
    #[arg(long)]
    dry_run: bool,
    /// Go back to the built-in settings for this adapter
    #[arg(long, conflicts_with_all = ["time", "size", "dry_run", "json"])]
    forget: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    adapter: AdapterChoice,
}

#[derive(Serialize)]
struct Report {
    adapter: String,
    trials: Vec<Row>,
    chosen: Choices,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    choices: Choices,
    outcome: Outcome,
}

impl Tune {
    pub async fn run(self) -> Result<()> {
        let (start, choice) = (Instant::now(), self.adapter.adapter.as_deref());
        let gpu = Gpu::open_for(choice, Traversal::Software).await?;
        let adapter = stored_tuning::key_of(&gpu);
        let path = || stored_tuning::location().context("this user has no configuration folder");
        if self.forget {
            return stored_tuning::store(&path()?, &adapter, None);
        }
        let path = (!self.dry_run).then(path).transpose()?;

        let say = |line: String| if self.json { Ok(()) } else { output::show_text(&line) };
        say(format!("adapter  {adapter}\n\nstack  rays/lane  workgroup     pool  traversal"))?;
        let usual = Choices::of(gpu.tuning());
        let (mut trials, mut rows) = (Trials::new(gpu, choice, self.size).await?, Vec::new());
        let attempt = async |choices| {
            if !rows.is_empty() && start.elapsed() > self.time {
                return Ok(None);
            }
            let outcome = trials.run(choices).await;
            say(format!("{choices}  {outcome}"))?;
            rows.push(Row { choices, outcome: outcome.clone() });
            Ok(Some(outcome))
        };
        let chosen = search(usual, attempt).await?;
        say(format!("\n{chosen}  is the choice"))?;
        if let Some(path) = path {
            stored_tuning::store(&path, &adapter, Some(chosen))?;
            say(format!("It is kept in {}", path.display()))?;
        }
        if self.json {
            output::show_json(&Report { adapter, trials: rows, chosen })?;
        }
        Ok(())
    }
}
