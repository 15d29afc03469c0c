//! `podfit fix`.

mod manifests;

use std::time::{Duration, Instant};

use podfit_fix::{Case, Request};
use podfit_model::{Problem, msg};
use podfit_render::views::fix::Fixes;
use podfit_whatif::Claim;

use self::manifests::Manifests;
use crate::cli::Status;
use crate::cli::output::Output;
use crate::cli::time::duration;
use crate::cli::world::{EventArgs, SelectionArgs, WorldArgs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: SelectionArgs,
    /// A claim that must hold too, as for prove
    #[arg(long, value_name = "CLAIM")]
    expect: Vec<String>,
    /// Also lower requests, raise priorities, delete claims
    #[arg(long)]
    risky: bool,
    /// Apply the first fix that lies in the -f manifests to them
    #[arg(long)]
    write: bool,
    /// Check only the nodes that can come first by score
    #[arg(long, hide_short_help = true)]
    trust_scores: bool,
    /// Stop searching after this long
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = duration)]
    timeout: Duration,
    #[command(flatten)]
    events: EventArgs,
    #[command(flatten)]
    world: WorldArgs,
}

pub(super) fn run(args: &Args, output: &Output) -> Result<Status, Problem> {
    let claims = Claim::parse_all(&args.expect)?;
    let mut world = args.world.load(output.language())?;
    let selection = args.selection.selection(&args.world, &world)?;
    let events = args.events.events(&args.world, &world)?;
    Claim::check_all(&claims, &world, &events)?;
    if !claims.is_empty() && world.targets(&selection)?.is_empty() {
        return Err(msg!("fix-needs-target").into());
    }
    let start = Instant::now();
    let has_time = &|| start.elapsed() < args.timeout;
    let Args { risky, trust_scores, timeout, .. } = *args;
    let request = Request { selection, claims, events, risky, trust_scores, timeout, has_time };
    let report = podfit_fix::fix(&mut world, &request)?;
    // The process ends soon, and freeing a large cluster pod by pod would only delay that.
    std::mem::forget(world);

    let mut manifests = Manifests::default();
    let edits = report.cases.iter().map(|case| manifests.edit(case, args.write)).collect::<Result<_, _>>()?;
    let written = args.write.then(|| manifests.write()).transpose()?;
    let unfixed: Vec<&Case> = report.cases.iter().filter(|case| case.fixes.is_empty()).collect();
    let status = match () {
        () if unfixed.is_empty() => Status::Fine,
        () if unfixed.iter().all(|case| case.ran_out_of_time) => Status::Undecided,
        () => Status::Finding,
    };
    output.show("fix", &Fixes { report, edits, written })?;
    Ok(status)
}
