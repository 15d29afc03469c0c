//! What a sentence needs before it is shown, on a terminal or on a page.

use std::ops::Range;

const PODFIT_COMMANDS: [&str; 9] =
    ["why", "fix", "simulate", "prove", "capacity", "lint", "snapshot", "scheduler", "demo"];

/// Shows control characters instead of obeying them: names come from users' files.
pub fn harmless(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut safe = String::with_capacity(text.len());
    text.chars().for_each(|c| if is_unsafe(c) { safe.extend(c.escape_default()) } else { safe.push(c) });
    safe
}

/// A shell command inside a sentence.
pub(crate) struct Mention {
    pub range: Range<usize>,
    /// It follows a colon, so it is there to be copied and not merely spoken of.
    pub is_offered: bool,
}

pub(crate) fn commands_in(text: &str) -> Vec<Mention> {
    let mut found: Vec<Mention> = Vec::new();
    for (start, _) in text.char_indices() {
        let (before, rest) = text.split_at(start);
        let is_free = found.last().is_none_or(|last| last.range.end <= start);
        if is_free && !before.ends_with(|c: char| c.is_ascii_graphic() && c != '(') && starts_command(rest) {
            let is_offered = before.trim_end().ends_with([':', '：']);
            found.push(Mention { range: start..start + command_length(rest), is_offered });
        }
    }
    found
}

/// Spells the podfit commands in a text with the name under which the reader has the program.
pub fn for_program(text: &str, program: &str) -> String {
    let mut spelled = text.to_owned();
    for Mention { range, .. } in commands_in(text).into_iter().rev() {
        let stages = text[range.clone()].split("| ").map(|stage| match stage.strip_prefix("podfit ") {
            Some(arguments) => format!("{program} {arguments}"),
            None => stage.to_owned(),
        });
        spelled.replace_range(range, &stages.collect::<Vec<_>>().join("| "));
    }
    spelled
}

fn starts_command(text: &str) -> bool {
    let after = |program| text.strip_prefix(program)?.split(|c: char| !c.is_ascii_lowercase()).next();
    after("kubectl ").or_else(|| after("helm ")).is_some_and(|word| !word.is_empty())
        || after("podfit ").is_some_and(|word| PODFIT_COMMANDS.contains(&word))
}

/// A command ends where, outside quotes, the sentence takes over again.
fn command_length(text: &str) -> usize {
    let mut is_quoted = false;
    let end = text.char_indices().find(|&(at, c)| {
        is_quoted ^= c == '\'' && (is_quoted || text[..at].ends_with([' ', '=']));
        let ends_word = || text[at + 1..].chars().next().is_none_or(|next| next == ' ');
        !is_quoted && (!c.is_ascii() || matches!(c, '(' | ')') || (matches!(c, '.' | ',' | ';' | ':') && ends_word()))
    });
    text[..end.map_or(text.len(), |(at, _)| at)].trim_end().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<(&str, bool)> {
        commands_in(text).into_iter().map(|mention| (&text[mention.range], mention.is_offered)).collect()
    }

    #[test]
    fn commands_end_where_the_sentence_goes_on() {
        assert_eq!(
            found("Name it: podfit why NAME, or podfit why deploy/a.b. Then wait."),
            [("podfit why NAME", true), ("podfit why deploy/a.b", false)]
        );
        assert_eq!(
            found("检查：podfit prove x --expect 'skew(a) <= 1' 即可"),
            [("podfit prove x --expect 'skew(a) <= 1'", true)]
        );
        assert_eq!(
            found("Run: kubectl get nodes,pods | podfit why -f - (or not)"),
            [("kubectl get nodes,pods | podfit why -f -", true)]
        );
    }

    #[test]
    fn the_name_alone_is_no_command() {
        assert_eq!(found("podfit cannot tell; podfit fixes nothing; my-podfit why; 用 kubectl 查看"), []);
    }

    #[test]
    fn only_commands_take_the_plugins_name_and_only_once() {
        assert_eq!(
            for_program(
                "podfit cannot. Try: kubectl get pods | podfit why -f -, or kubectl podfit fix",
                "kubectl podfit"
            ),
            "podfit cannot. Try: kubectl get pods | kubectl podfit why -f -, or kubectl podfit fix"
        );
    }

    #[test]
    fn control_characters_are_shown() {
        assert_eq!(harmless("a\u{1b}[2J\n\u{202e}节点"), r"a\u{1b}[2J\n\u{202e}节点");
    }
}
