//! `podfit why`.

use podfit_model::{Problem, msg};

use crate::cli::Status;
use crate::cli::output::Output;

#[derive(clap::Args)]
pub struct Args {}

pub(super) fn run(_: &Args, _: &Output) -> Result<Status, Problem> {
    Err(msg!("error-format", command = "why", format = "finished").into())
}
