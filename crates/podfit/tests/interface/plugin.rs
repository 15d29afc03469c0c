//! podfit as kubectl starts it.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{env, fs};

use podfit_testkit::{ControlPlane, Outcome, Podfit, example};

use crate::{SPOT, run};

const PLUGIN: Podfit = Podfit(env!("CARGO_BIN_EXE_kubectl-podfit"));

#[test]
fn the_plugin_answers_alike_and_knows_its_name() {
    let line = format!("why {SPOT}");
    assert_eq!(PLUGIN.run(line.split(' ')).exits(1).stdout, run(&line).stdout);
    assert!(PLUGIN.run(["why", "-h"]).exits(0).stdout.contains("Usage: kubectl podfit why"));
}

#[test]
fn kubectl_runs_and_completes_the_plugin() {
    let Some(cluster) = ControlPlane::start() else { return };
    cluster.load_file(example("pool-scaled/cluster.yaml"));
    let script = cluster.folder().join("kubectl_complete-podfit");
    fs::write(&script, run("completion kubectl").exits(0).stdout).unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    let path = env::join_paths([Path::new(PLUGIN.0).parent().unwrap(), cluster.folder(), cluster.bin()]).unwrap();
    let kubectl = |line: &str| {
        Outcome::of(cluster.command(cluster.bin().join("kubectl")).env("PATH", &path).args(line.split(' ')))
    };

    let answer = kubectl("podfit why -f examples/pool-scaled/asked.yaml -A -o json").exits(1).json();
    assert_eq!(answer["pods"][0]["nodes"].as_array().unwrap().len(), 5);
    assert!(kubectl("__complete podfit why --off").exits(0).stdout.starts_with("--offline\t"));
}

#[test]
fn installed_alone_the_plugin_suggests_its_own_name() {
    let folder = tempfile::tempdir().unwrap();
    let plugin = folder.path().join("kubectl-podfit");
    std::os::unix::fs::symlink(PLUGIN.0, &plugin).unwrap();
    let mut command = std::process::Command::new(plugin);
    let answer = Outcome::of(command.args(["why", "--lang", "en", "-f"]).arg(example("tke"))).exits(1).stdout;
    assert!(answer.contains("kubectl podfit fix"), "{answer}");
    assert_eq!(answer.matches("podfit fix").count(), answer.matches("kubectl podfit fix").count());
}
