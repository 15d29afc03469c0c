//! Semantic versions, ordered by precedence.

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Semver {
    pub numbers: [i64; 3],
    /// A release comes after its pre-releases.
    is_release: bool,
    pre_release: Vec<Identifier>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Identifier {
    Number(i64),
    Text(String),
}

fn number(text: &str) -> Option<i64> {
    text.parse().ok().filter(|number: &i64| *number >= 0 && number.to_string() == text)
}

impl Semver {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.split_once('+').map_or(text, |(version, _build)| version);
        let (core, pre_release) = text.split_once('-').map_or((text, None), |(core, rest)| (core, Some(rest)));
        let numbers = core.split('.').map(number).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let identifier = |text: &str| {
            let is_word = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            is_word.then(|| number(text).map_or_else(|| Identifier::Text(text.to_owned()), Identifier::Number))
        };
        let identifiers = pre_release.into_iter().flat_map(|text| text.split('.')).map(identifier);
        Some(Self { numbers, is_release: pre_release.is_none(), pre_release: identifiers.collect::<Option<_>>()? })
    }

    /// Allows a leading `v`, leading zeros, and a missing minor or patch number.
    pub fn parse_loosely(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let (core, rest) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
        let mut numbers =
            core.split('.').map(|part| Some(part.parse::<u64>().ok()?.to_string())).collect::<Option<Vec<_>>>()?;
        numbers.resize(numbers.len().max(3), "0".to_owned());
        Self::parse(&(numbers.join(".") + rest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_sort_by_precedence() {
        let rising = ["1.0.0-2", "1.0.0-11", "1.0.0-rc", "1.0.0-rc.1", "1.0.0", "1.9.0", "1.10.0+build"];
        assert!(rising.map(|text| Semver::parse(text).unwrap()).is_sorted_by(|a, b| a < b));
        assert_eq!(Semver::parse("v1.02"), None);
        assert_eq!(Semver::parse_loosely("v1.02"), Semver::parse("1.2.0"));
    }
}
