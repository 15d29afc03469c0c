//! `podfit prove`.

use std::cell::Cell;
use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

use podfit_model::{Problem, msg};
use podfit_render::views::prove::Prove;
use podfit_whatif::{Claim, Effort, Outcome, prove, survey, true_by_scores};
use podfit_words::Language;
use podfit_world::Scenario;

use crate::cli::Status;
use crate::cli::output::Output;
use crate::cli::world::{EventArgs, SelectionArgs, WorldArgs, about};

#[derive(clap::Args)]
pub struct Args {
    /// Such as scheduled, 'per(KEY) <= 1', 'skew(KEY) <= 1', 'count(KEY=VALUE) >= 1', 'domains(KEY) >= 2' or
    /// 'ready >= 2'. Repeatable [default: report what is guaranteed]
    #[arg(long, value_name = "CLAIM")]
    expect: Vec<String>,
    /// First remove the target's existing pods
    #[arg(long)]
    fresh: bool,
    /// Allow only the nodes that can come first by score
    #[arg(long)]
    trust_scores: bool,
    /// Answer unknown after this long
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    events: EventArgs,
    #[command(flatten)]
    world: WorldArgs,
}

fn seconds(text: &str) -> Result<Duration, Box<dyn std::error::Error + Send + Sync>> {
    Ok(Duration::try_from_secs_f64(text.trim_end_matches('s').parse()?)?)
}

pub(super) fn run(args: &Args, output: &Output) -> Result<Status, Problem> {
    let claims = args.expect.iter().map(|text| Claim::parse(text)).collect::<Result<Vec<_>, _>>()?;
    let world = args.world.load(output.language())?;
    let events = args.events.events(&args.world, &world)?;
    let grown = world.after_new_nodes(&events);
    claims.iter().try_for_each(|claim| claim.check(grown.as_ref().unwrap_or(&world)))?;
    let subject = Some(args.selection.only_target(&args.world, &world, &events)?);
    let scenario = Scenario { events, subject, fresh: args.fresh, alone: false };

    let clock =
        Clock { started: Instant::now(), limit: args.timeout, shown: Cell::new(0), language: output.language() };
    let effort = Effort { trust_scores: args.trust_scores, keep_going: &|states| clock.tick(states) };
    let survey = claims.is_empty().then(|| survey(&world, &scenario, &effort));
    let proof =
        survey.as_ref().map_or_else(|| prove(&world, &scenario, &claims, &effort), |found| found.settled.clone());
    let true_by_scores = true_by_scores(&world, &scenario, &proof, &effort);
    drop(clock);

    let outcome = if survey.is_some() { proof.claims[0].outcome } else { proof.outcome() };
    output.show("prove", &Prove { about: about(&world), proof, true_by_scores, survey })?;
    std::mem::forget(world);
    Ok(match outcome {
        Outcome::Holds => Status::Fine,
        Outcome::Broken => Status::Finding,
        Outcome::Unknown => Status::Undecided,
    })
}

/// Ends a search in time, and meanwhile shows a terminal how far it is.
struct Clock {
    started: Instant,
    limit: Duration,
    /// The second in which progress was last shown.
    shown: Cell<u64>,
    language: Language,
}

const CLEAR_LINE: &str = "\r\x1b[K";

impl Clock {
    fn tick(&self, states: usize) -> bool {
        let elapsed = self.started.elapsed();
        if self.shown.replace(elapsed.as_secs()) < elapsed.as_secs() && stderr().is_terminal() {
            let line =
                msg!("prove-progress", states = states, seconds = elapsed.as_secs(), limit = self.limit.as_secs());
            // Progress that cannot be shown is no reason to stop.
            let _ = write!(stderr(), "{CLEAR_LINE}{}", self.language.say(&line));
        }
        elapsed < self.limit
    }
}

impl Drop for Clock {
    fn drop(&mut self) {
        if self.shown.get() > 0 && stderr().is_terminal() {
            let _ = write!(stderr(), "{CLEAR_LINE}");
        }
    }
}
