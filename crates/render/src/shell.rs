//! Lays a shell command out so that a person can read it before running it.

/// A command that is no longer than this stays on one line.
const SHORT: usize = 120;
const JOINTS: [&str; 3] = [" && ", " || ", " | "];

/// A long chain gets a line for each step. A shell reads on after a joint, so the lines still paste as one command.
pub(crate) fn lines(command: &str) -> Vec<String> {
    if command.len() <= SHORT {
        return vec![command.to_owned()];
    }
    let (mut lines, mut start) = (Vec::new(), 0);
    for (at, _) in command.char_indices() {
        let Some(joint) = JOINTS.iter().find(|joint| at >= start && command[at..].starts_with(**joint)) else {
            continue;
        };
        // Words do not split where a quote is open.
        if shlex::split(&command[start..at]).is_some() {
            lines.push(command[start..at + joint.len()].trim_end());
            start = at + joint.len();
        }
    }
    lines.push(&command[start..]);
    lines.iter().enumerate().map(|(at, line)| format!("{}{line}", if at == 0 { "" } else { "  " })).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_chain_breaks_and_never_within_quotes() {
        assert_eq!(lines("a && b | c"), ["a && b | c"]);
        let name = "x".repeat(SHORT);
        let command = format!("get '{name} && 节点' >\"$a | b\" && patch | replace");
        assert_eq!(lines(&command), [&format!("get '{name} && 节点' >\"$a | b\" &&"), "  patch |", "  replace"]);
    }
}
