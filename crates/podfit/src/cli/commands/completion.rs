//! `podfit completion`, and the hidden `podfit __complete` that kubectl asks through the script that it prints.

use clap::{Arg, Command};
use clap_complete::Shell;
use podfit_model::Problem;

use crate::cli::output::Output;
use crate::cli::{Status, help};

const KUBECTL_SCRIPT: &str = "#!/bin/sh\nexec kubectl podfit __complete -- \"$@\"\n";

#[derive(clap::Args)]
pub struct Args {
    /// For kubectl, save the script on PATH as an executable named kubectl_complete-podfit
    #[arg(value_name = "SHELL", value_parser = ["bash", "zsh", "fish", "powershell", "elvish", "kubectl"])]
    shell: String,
}

pub(super) fn run(args: &Args, output: &Output) -> Result<Status, Problem> {
    let mut script = Vec::new();
    match args.shell.parse::<Shell>() {
        Ok(shell) => clap_complete::generate(shell, &mut help::translated(output.language()), "podfit", &mut script),
        Err(_) => script.extend(KUBECTL_SCRIPT.bytes()),
    }
    output.write(|out| out.write_all(&script)).map(|()| Status::Fine)
}

#[derive(clap::Args)]
pub struct Request {
    /// The words so far. The last one, perhaps empty, is to be completed.
    words: Vec<String>,
}

/// One candidate on each line, then a directive: 0 lets the shell offer files, and 4 forbids that.
pub(super) fn answer(request: &Request, output: &Output) -> Result<Status, Problem> {
    let root = help::translated(output.language());
    let (typed, before) = request.words.split_last().map_or(("", &[][..]), |(last, before)| (last, before));
    let command = before.iter().find_map(|word| root.find_subcommand(word)).unwrap_or(&root);
    let awaiting = before.last().and_then(|word| {
        command.get_arguments().find(|arg| arg.get_action().takes_values() && spellings(arg).contains(word))
    });
    let wants_path =
        awaiting.and_then(Arg::get_value_names).is_some_and(|names| names[0] == "FILE" || names[0] == "DIR");
    let candidates = match awaiting {
        Some(arg) => choices(arg),
        None if typed.starts_with('-') => flags(command),
        None if command.has_subcommands() => subcommands(command),
        None => command.get_positionals().flat_map(choices).collect(),
    };
    output.write(|out| {
        candidates.iter().filter(|line| line.starts_with(typed)).try_for_each(|line| writeln!(out, "{line}"))?;
        writeln!(out, ":{}", if wants_path { 0 } else { 4 })
    })?;
    Ok(Status::Fine)
}

fn spellings(arg: &Arg) -> Vec<String> {
    arg.get_long()
        .map(|long| format!("--{long}"))
        .into_iter()
        .chain(arg.get_short().map(|short| format!("-{short}")))
        .collect()
}

fn choices(arg: &Arg) -> Vec<String> {
    arg.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect()
}

fn flags(command: &Command) -> Vec<String> {
    let shown = command.get_arguments().filter(|arg| !arg.is_hide_set());
    shown.filter_map(|arg| Some(format!("--{}\t{}", arg.get_long()?, arg.get_help()?))).collect()
}

fn subcommands(root: &Command) -> Vec<String> {
    let shown = root.get_subcommands().filter(|command| !command.is_hide_set());
    shown.filter_map(|command| Some(format!("{}\t{}", command.get_name(), command.get_about()?))).collect()
}
