//! Help in the user's language. The English is in the doc comments of the commands and flags; other languages have it
//! in `help.ftl`, under `help-COMMAND` and `help-COMMAND-FLAG`, or `help-flag-FLAG` if it is the same in every command.

mod examples;
mod layout;

use clap::{Arg, Command, CommandFactory};
pub(super) use examples::{examples, welcome};
pub(super) use layout::document;
use podfit_words::Language;

use super::Cli;

/// Every command with all its flags, the global ones too.
pub(super) fn translated(language: Language) -> Command {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    translate(root, language).mut_subcommands(|command| translate(command, language))
}

fn translate(mut command: Command, language: Language) -> Command {
    let name = command.get_name().to_owned();
    if let Some(about) = language.look_up(&format!("help-{name}")) {
        let long =
            language.look_up(&format!("help-{name}-long")).map_or(about.clone(), |more| format!("{about}\n\n{more}"));
        command = command.about(about).long_about(long);
    }
    command.mut_args(|arg| match (entry(language, &name, &arg, ""), entry(language, &name, &arg, "-long")) {
        (Some(help), Some(more)) => arg.long_help(format!("{help}\n\n{more}")).help(help),
        (Some(help), None) => arg.long_help(None).help(help),
        (None, _) => arg,
    })
}

pub(super) fn entry(language: Language, command: &str, arg: &Arg, suffix: &str) -> Option<String> {
    let flag = arg.get_long().unwrap_or(arg.get_id().as_str());
    [command, "flag"].into_iter().find_map(|scope| language.look_up(&format!("help-{scope}-{flag}{suffix}")))
}

/// Such as `kubectl podfit why`.
pub(super) fn invocation(command: &Command) -> String {
    let program = super::program::typed();
    if command.has_subcommands() { program.to_owned() } else { format!("{program} {}", command.get_name()) }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// For each text of the English help, the ids under which a translation may stand.
    fn wanted() -> Vec<Vec<String>> {
        let root = translated(Language::English);
        let mut wanted = Vec::new();
        for command in root.get_subcommands().chain([&root]).filter(|command| !command.is_hide_set()) {
            let name = command.get_name();
            wanted.push(vec![format!("help-{name}")]);
            wanted.extend(command.get_long_about().map(|_| vec![format!("help-{name}-long")]));
            for arg in command.get_arguments().filter(|arg| !arg.is_hide_set()) {
                let flag = arg.get_long().unwrap_or(arg.get_id().as_str());
                let ids = |suffix| [name, "flag"].map(|scope| format!("help-{scope}-{flag}{suffix}")).to_vec();
                wanted.push(ids(""));
                wanted.extend(arg.get_long_help().filter(|_| flag != "help").map(|_| ids("-long")));
                wanted.extend(arg.get_help_heading().map(|heading| vec![layout::heading_id(heading)]));
            }
        }
        wanted
    }

    #[test]
    fn all_help_is_in_chinese_too() {
        let is_missing = |ids: &Vec<String>| ids.iter().all(|id| Language::Chinese.look_up(id).is_none());
        let missing: BTreeSet<_> = wanted().into_iter().filter(is_missing).map(|ids| ids[0].clone()).collect();
        assert!(missing.is_empty(), "zh/help.ftl lacks {missing:#?}");
    }

    #[test]
    fn no_translation_outlives_its_flag() {
        let wanted: BTreeSet<String> = wanted().into_iter().flatten().collect();
        let catalogue =
            std::fs::read_to_string(podfit_testkit::root().join("crates/words/locales/zh/help.ftl")).unwrap();
        let ids = catalogue.lines().filter(|line| line.starts_with("help-")).filter_map(|line| line.split(' ').next());
        let stale: Vec<_> = ids.filter(|id| !wanted.contains(id.trim_end_matches("-takes"))).collect();
        assert!(stale.is_empty(), "{stale:#?}");
    }
}
