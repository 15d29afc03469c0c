//! `podfit fix`, run as a user would.
#![allow(clippy::unwrap_used)]

mod answers;
mod kubectl;
mod write;

use podfit_testkit::{Outcome, Podfit};
use serde_json::Value;

const PODFIT: Podfit = Podfit(env!("CARGO_BIN_EXE_podfit"));

const SPOT: &str = "-f examples/spot-and-on-demand/cluster.yaml -f examples/spot-and-on-demand/asked.yaml";
const ONE_OF_EACH: &str = "--expect count(eks.amazonaws.com/capacityType=ON_DEMAND)==1 --expect count(eks.amazonaws.com/capacityType=SPOT)==1";

/// No argument may hold a space.
fn podfit(line: &str) -> Outcome {
    PODFIT.run(line.split_whitespace())
}

fn fixes(arguments: &str) -> Vec<Value> {
    serde_json::from_value(podfit(&format!("fix -o json {arguments}")).exits(0).json()["fixes"].take()).unwrap()
}

fn summaries(fixes: &[Value]) -> Vec<&str> {
    fixes.iter().map(|fix| fix["summary"].as_str().unwrap()).collect()
}

fn story(name: &str, workload: &str) -> String {
    format!("-f examples/{name}/cluster.yaml -f examples/{name}/{workload}.yaml")
}

fn report(name: &str) -> String {
    format!("-f examples/reports/{name}.yaml")
}
