//! Says what is wrong with a command line, from the facts in clap's error.

use std::error::Error as _;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use podfit_model::{Message, msg};
use podfit_words::Language;

use super::help;

pub(super) fn explain(error: &clap::Error, command: &clap::Command, language: Language) -> Message {
    let suggestions = [ContextKind::SuggestedSubcommand, ContextKind::SuggestedArg, ContextKind::SuggestedValue];
    let meant = suggestions.into_iter().find_map(|kind| facts(error, kind).pop());
    let (fault, command) = (fault(error, command, language), help::invocation(command));
    match meant {
        Some(meant) => msg!("usage-did-you-mean", fault = fault, meant = meant),
        None => msg!("usage-see-help", fault = fault, command = command),
    }
}

fn fault(error: &clap::Error, command: &clap::Command, language: Language) -> Message {
    let fact = |kind| facts(error, kind).concat();
    let (flag, value) = (fact(ContextKind::InvalidArg), fact(ContextKind::InvalidValue));
    match error.kind() {
        ErrorKind::InvalidSubcommand => msg!("usage-unknown-command", word = fact(ContextKind::InvalidSubcommand)),
        ErrorKind::UnknownArgument if !flag.starts_with('-') && std::path::Path::new(&flag).is_file() => {
            msg!("usage-file-without-flag", word = flag)
        }
        ErrorKind::UnknownArgument => msg!("usage-unexpected", word = flag),
        ErrorKind::InvalidValue if value.is_empty() => msg!("usage-no-value", flag = flag),
        ErrorKind::InvalidValue => {
            msg!("usage-bad-choice", value = value, flag = flag, choices = facts(error, ContextKind::ValidValue))
        }
        ErrorKind::ValueValidation if flag == "[TARGET]" => msg!("usage-file-without-flag", word = value),
        ErrorKind::ValueValidation => {
            let cause = rule_of(&flag, command, language).or_else(|| error.source().map(ToString::to_string));
            msg!("usage-bad-value", value = value, flag = flag, cause = cause.unwrap_or_default())
        }
        ErrorKind::TooManyValues => msg!("usage-takes-no-value", flag = flag),
        ErrorKind::MissingRequiredArgument => msg!("usage-missing", flags = facts(error, ContextKind::InvalidArg)),
        ErrorKind::ArgumentConflict if fact(ContextKind::PriorArg) == flag => msg!("usage-repeated", flag = flag),
        ErrorKind::ArgumentConflict => {
            msg!("usage-conflict", flag = flag, others = facts(error, ContextKind::PriorArg))
        }
        ErrorKind::InvalidUtf8 => msg!("usage-not-text"),
        other => msg!("usage-other", cause = other.to_string()),
    }
}

/// A flag's parser complains in English. Another language says what the flag takes, or else gives its help.
fn rule_of(flag: &str, command: &clap::Command, language: Language) -> Option<String> {
    let arg = command.get_arguments().find(|arg| arg.to_string() == flag)?;
    help::entry(language, command.get_name(), arg, "-takes")
        .or_else(|| help::entry(language, command.get_name(), arg, ""))
}

fn facts(error: &clap::Error, kind: ContextKind) -> Vec<String> {
    match error.get(kind) {
        Some(ContextValue::String(one)) => vec![one.clone()],
        Some(ContextValue::Strings(several)) => several.clone(),
        _ => Vec::new(),
    }
}
