//! The command line. Internal: only its flags, output and exit codes are promised.

mod commands;
mod input;
mod output;
mod world;

use std::process::ExitCode;

use clap::Parser;

/// Decides as kube-scheduler does, and explains itself.
#[derive(Parser)]
#[command(name = "podfit", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    output: output::Output,
}

/// How a command that gave an answer ends. A [`podfit_model::Problem`] is exit status 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Fine = 0,
    Finding = 1,
    Undecided = 3,
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.command.run(&cli.output) {
        Ok(status) => ExitCode::from(status as u8),
        Err(problem) => {
            cli.output.complain(&problem);
            ExitCode::from(2)
        }
    }
}
