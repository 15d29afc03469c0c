//! One file for each command: its flags, and the few calls that answer it.

mod capacity;
mod fix;
mod lint;
mod prove;
mod scheduler;
mod simulate;
mod snapshot;
mod why;

use podfit_model::Problem;

use super::Status;
use super::output::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Why is this pod Pending? Why did it land there?
    Why(why::Args),
    /// What is the smallest change that gets it running?
    Fix(fix::Args),
    /// Where does everything go if I apply, scale, roll out, drain, lose a zone?
    Simulate(simulate::Args),
    /// Is this always so, whatever the scheduler picks?
    Prove(prove::Args),
    /// How many more replicas fit, and what runs out first?
    Capacity(capacity::Args),
    /// Which rules do nothing, contradict each other, or will hurt later?
    Lint(lint::Args),
    /// Write only what scheduling reads, to share or to replay with -f
    Snapshot(snapshot::Args),
    /// Schedule pods for real
    Scheduler(scheduler::Args),
}

impl Command {
    pub(super) fn run(self, output: &Output) -> Result<Status, Problem> {
        match self {
            Self::Why(args) => why::run(&args, output),
            Self::Fix(args) => fix::run(&args, output),
            Self::Simulate(args) => simulate::run(&args, output),
            Self::Prove(args) => prove::run(&args, output),
            Self::Capacity(args) => capacity::run(&args, output),
            Self::Lint(args) => lint::run(&args, output),
            Self::Snapshot(args) => snapshot::run(&args, output),
            Self::Scheduler(args) => scheduler::run(&args, output),
        }
    }
}
