//! `rayfront completions`.

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::Cli;
use crate::output::report;

#[derive(Args)]
#[command(after_help = "\
Examples:
  rayfront completions bash > ~/.local/share/bash-completion/completions/rayfront
  rayfront completions fish > ~/.config/fish/completions/rayfront.fish")]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // Given standard output itself, the generator panics at a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "rayfront", &mut script);
        report(String::from_utf8(script)?.trim_end())
    }
}
