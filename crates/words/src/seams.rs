//! Chinese sets a Latin word off with spaces. A catalogue cannot, where an argument may begin or end in either script.

/// Fluent puts these around each argument.
const SEAMS: [char; 2] = ['\u{2068}', '\u{2069}'];

fn is_han(character: char) -> bool {
    ('\u{4e00}'..='\u{9fff}').contains(&character)
}

/// Takes the marks out, and leaves a space wherever two scripts meet at one.
pub fn close(marked: &str) -> String {
    let mut text = String::with_capacity(marked.len());
    for part in marked.split(SEAMS) {
        if let Some((before, after)) = text.chars().next_back().zip(part.chars().next())
            && (is_han(before) && after.is_ascii_alphanumeric() || before.is_ascii_alphanumeric() && is_han(after))
        {
            text.push(' ');
        }
        text.push_str(part);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_space_comes_only_between_scripts_and_only_at_a_seam() {
        let closed = |text: &str| close(&text.replace('<', "\u{2068}").replace('>', "\u{2069}"));
        assert_eq!(closed("在<nodeSelector disk=ssd>中"), "在 nodeSelector disk=ssd 中");
        assert_eq!(closed("在<节点亲和性>中，<web>（<集群a.yaml>）"), "在节点亲和性中，web（集群a.yaml）");
    }
}
