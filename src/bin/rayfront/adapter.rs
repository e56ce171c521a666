//! Opens the adapter that the user chose, with what earlier runs have learnt about it.

use clap::Args;
use rayfront::{Gpu, Primary, Result, Traversal};

use crate::mesa;
use crate::output::tell;
use crate::stored_tuning::{self, Choices};

#[derive(Args)]
pub struct AdapterChoice {
    /// The device, by its number in `rayfront info` or a part of its name
    #[arg(long, value_name = "INDEX|NAME")]
    pub adapter: Option<String>,
}

impl AdapterChoice {
    pub async fn open(&self) -> Result<Gpu> {
        self.open_for(Traversal::Software).await
    }

    pub async fn open_for(&self, traversal: Traversal) -> Result<Gpu> {
        Ok(self.open_as(Some(traversal)).await?.0)
    }

    /// For a command that opens no other kind of device, and runs only ray queries or denoisers.
    pub async fn open_for_compute(&self) -> Result<Gpu> {
        mesa::widen_lavapipe();
        self.open().await
    }

    /// For a command that renders only in this way. Returns the traversal that was asked for, or
    /// else the one that `rayfront tune` chose.
    pub async fn open_for_rendering(
        &self,
        primary: Primary,
        traversal: Option<Traversal>,
    ) -> Result<(Gpu, Traversal)> {
        if primary == Primary::Traced && traversal != Some(Traversal::Hardware) {
            mesa::widen_lavapipe();
        }
        self.open_as(traversal).await
    }

    /// As [`Self::open_for_rendering`], for a command that renders in several ways.
    pub async fn open_as(&self, asked: Option<Traversal>) -> Result<(Gpu, Traversal)> {
        let open = |traversal| Gpu::open_for(self.adapter.as_deref(), traversal);
        let mut traversal = asked.unwrap_or_default();
        let mut gpu = open(traversal).await?;
        let choices = choices_for(&gpu);
        if let Some(chosen) = choices.map(|choices| choices.traversal)
            && asked.is_none()
            && chosen != traversal
            && !gpu.is_software()
            && let Ok(other) = open(chosen).await
        {
            (gpu, traversal) = (other, chosen);
        }
        Ok((with_choices(gpu, choices), traversal))
    }
}

/// The device with its stored tuning and its compiled pipelines.
#[cfg(feature = "desktop")]
pub fn tuned(gpu: Gpu) -> Gpu {
    let choices = choices_for(&gpu);
    with_choices(gpu, choices)
}

/// A tuning only saves time, so a file that cannot be used stops no work.
fn choices_for(gpu: &Gpu) -> Option<Choices> {
    let warn = |error| tell("warning", &format!("{error:#}; run `rayfront tune` again"));
    stored_tuning::choices_for(gpu).map_err(warn).ok().flatten()
}

fn with_choices(gpu: Gpu, choices: Option<Choices>) -> Gpu {
    // Not `RAYFRONT_CACHE`, which other users may share: the driver trusts these files.
    if let Some(folder) = dirs::cache_dir().filter(|_| cfg!(not(test))) {
        gpu.cache_pipelines_in(&folder.join("rayfront").join("pipelines"));
    }
    choices.and_then(|choices| choices.applied_to(&gpu).ok()).unwrap_or(gpu)
}
