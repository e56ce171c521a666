//! Every command that `--help` or the manual shows is one that the program takes.

use std::path::Path;

use clap::CommandFactory;
use clap::error::ErrorKind;

use crate::Cli;

/// Returns how many there were.
fn check_commands_in(text: &str) -> usize {
    let text = text.replace("\\\n", " ");
    let commands = text.lines().map(str::trim).filter(|line| line.starts_with("rayfront "));
    let check = |line: &&str| {
        let words = shlex::split(line).unwrap().into_iter().take_while(|word| word != ">");
        if let Err(error) = crate::arguments::parse::<Cli>(words) {
            assert_eq!(error.kind(), ErrorKind::DisplayHelp, "{line}: {error}");
        }
    };
    commands.inspect(check).count()
}

#[test]
fn each_help_has_examples_that_parse() {
    let program = Cli::command();
    for command in program.get_subcommands().chain([&program]) {
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        assert!(check_commands_in(&examples) > 0, "{}", command.get_name());
    }
}

#[test]
fn the_manuals_commands_parse_and_its_links_lead_somewhere() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|page| page.unwrap().path());
    let mut commands = 0;
    for page in pages.chain([root.join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let blocks = text.split("```sh").skip(1).filter_map(|rest| rest.split("```").next());
        commands += blocks.map(check_commands_in).sum::<usize>();

        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                let text =
                    std::fs::read_to_string(&target).unwrap().to_lowercase().replace(',', "");
                let mut headings = text.lines().filter_map(|line| line.split_once("# "));
                headings.any(|(_, title)| title.replace(' ', "-") == anchor)
            };
            assert!(target.exists() && (anchor.is_empty() || has_heading()), "{page:?}: {link}");
        }
    }
    assert!(commands > 20, "{commands}");
}
