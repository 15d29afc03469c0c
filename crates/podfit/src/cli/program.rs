//! The two names of this program.

use std::path::PathBuf;

fn started_as() -> PathBuf {
    std::env::args_os().next().unwrap_or_default().into()
}

/// What the user typed to start it.
pub(super) fn typed() -> &'static str {
    if started_as().file_stem().is_some_and(|name| name == "kubectl-podfit") { "kubectl podfit" } else { "podfit" }
}

/// The shortest name that works here. krew installs the plugin's name alone.
pub(super) fn shortest() -> &'static str {
    let plain = started_as().with_file_name("podfit").with_extension(std::env::consts::EXE_EXTENSION);
    if plain.exists() { "podfit" } else { typed() }
}
