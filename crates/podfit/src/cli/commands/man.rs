//! `podfit man`.

use std::path::PathBuf;

use itertools::Itertools;
use podfit_model::{Problem, msg};

use crate::cli::output::{Output, unwritable};
use crate::cli::{Status, help};

#[derive(clap::Args)]
pub struct Args {
    /// Write a page for each command into this folder
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

pub(super) fn run(args: &Args, output: &Output) -> Result<Status, Problem> {
    let language = output.language();
    let with_examples = |command: clap::Command| {
        let examples = help::examples(command.get_name()).into_iter();
        let text = examples.map(|(purpose, line)| format!("{}\n\n    {line}", language.say(&purpose))).join("\n\n");
        command.after_long_help(format!("{text}\n\n{}", language.say(&msg!("usage-exit"))))
    };
    let root = with_examples(help::translated(language)).mut_subcommands(with_examples);
    match &args.dir {
        None => output.write(|out| clap_mangen::Man::new(root).render(out))?,
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(root, folder))
            .map_err(|error| unwritable(folder, &error))?,
    }
    Ok(Status::Fine)
}
