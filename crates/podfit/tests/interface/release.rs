//! The release script, on the binary that is already built.

use std::fs;
use std::path::Path;
use std::process::Command;

use podfit_testkit::{Outcome, root};

use crate::PODFIT;

#[test]
fn the_archive_has_both_names_as_plain_files_and_the_manifest_has_its_checksum() {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &mut Command| Outcome::of(command.current_dir(folder.path())).exits(0).stdout;
    std::os::unix::fs::symlink(Path::new(PODFIT.0).parent().unwrap(), folder.path().join("debug")).unwrap();
    run(Command::new(root().join("packaging/release.sh"))
        .args(["https://example.com/podfit", "."])
        .envs([("PROFILE", "dev"), ("CARGO", "true")])
        .env("CARGO_TARGET_DIR", folder.path()));

    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let (sums, manifest) = (read("SHA256SUMS"), read("podfit.yaml"));
    let (sum, archive) = sums.trim().split_once("  ").unwrap();
    assert!(manifest.contains(&format!("/v{}/{archive}\n    sha256: \"{sum}\"", env!("CARGO_PKG_VERSION"))));

    let listing = run(Command::new("tar").args(["-tvzf", archive]));
    assert!(listing.lines().all(|entry| entry.starts_with(['-', 'd'])), "krew refuses links:\n{listing}");
    for program in [" podfit", " kubectl-podfit", " kubectl_complete-podfit"] {
        assert!(listing.lines().any(|entry| entry.starts_with("-rwx") && entry.ends_with(program)), "{listing}");
    }
}
