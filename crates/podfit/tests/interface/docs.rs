//! Runs the `console` blocks of the manual. `PODFIT_UPDATE=1` rewrites those that no longer match.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use podfit_testkit::{Outcome, root};
use regex::{Captures, Regex};

use crate::PODFIT;

/// Stands for any number of lines.
const SKIP: &str = "...";

fn pages() -> Vec<PathBuf> {
    let files = [root(), root().join("docs")].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|found| found == "md")).collect()
}

/// What a terminal would show.
fn shell(line: &str) -> String {
    let path = format!("{}:{}", Path::new(PODFIT.0).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.current_dir(root()).env_clear().envs([("PATH", &*path), ("HOME", "/nonexistent"), ("LC_ALL", "C.UTF-8")]);
    let outcome = Outcome::of(shell.args(["-c", &format!("exec 2>&1; {line}")]));
    assert!(outcome.status <= 3, "{line}: {}", outcome.stdout);
    outcome.stdout
}

fn matches(shown: &[&str], real: &[&str]) -> bool {
    match shown {
        [] => real.is_empty(),
        [SKIP, rest @ ..] => (0..=real.len()).any(|skipped| matches(rest, &real[skipped..])),
        [first, rest @ ..] => real.first() == Some(first) && matches(rest, &real[1..]),
    }
}

/// The real output, but for what each `...` skips, where the lines around it can still be found.
fn refreshed<'a>(shown: &[&'a str], mut real: &[&'a str]) -> Vec<&'a str> {
    let mut lines = Vec::new();
    for at in (0..shown.len()).filter(|at| shown[*at] == SKIP) {
        let find = |line: &str, from: usize| Some(from + real[from..].iter().position(|found| *found == line)?);
        let start = at.checked_sub(1).map_or(Some(0), |before| Some(find(shown[before], 0)? + 1));
        let end = start.and_then(|start| shown.get(at + 1).map_or(Some(real.len()), |after| find(after, start)));
        if let Some((start, end)) = start.zip(end) {
            lines.extend(real[..start].iter().chain([&SKIP]));
            real = &real[end..];
        }
    }
    [&lines, real].concat()
}

/// The block as it should read.
fn checked(block: &str) -> String {
    let lines: Vec<&str> = block.lines().collect();
    let mut wanted = String::new();
    for example in lines.chunk_by(|_, next| !next.starts_with("$ ")) {
        let (prompt, shown) = example.split_first().unwrap();
        let output = shell(prompt.strip_prefix("$ ").unwrap());
        let real: Vec<&str> = output.lines().collect();
        let is_hidden_error =
            real.first().is_some_and(|first| first.starts_with("error: ") && shown.first() == Some(&SKIP));
        assert!(!is_hidden_error, "{prompt}\n{output}");
        let lines = if matches(shown, &real) { shown.to_vec() } else { refreshed(shown, &real) };
        wanted.extend([prompt].into_iter().chain(&lines).map(|line| format!("{line}\n")));
    }
    wanted
}

#[test]
fn examples_show_what_podfit_prints() {
    let block = Regex::new(r"(?ms)^```console\n(.*?)^```$").unwrap();
    let mut stale = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let fresh = block.replace_all(&text, |found: &Captures| {
            let wanted = checked(&found[1]);
            stale.extend((wanted != found[1]).then(|| format!("{} should have:\n{wanted}", page.display())));
            format!("```console\n{wanted}```")
        });
        if std::env::var_os("PODFIT_UPDATE").is_some() && !std::mem::take(&mut stale).is_empty() {
            fs::write(&page, fresh.as_bytes()).unwrap();
        }
    }
    assert!(stale.is_empty(), "{}\nPODFIT_UPDATE=1 rewrites them.", stale.join("\n"));
}

#[test]
fn a_rewrite_keeps_the_skips_that_still_fit() {
    assert!(matches(&["a", SKIP, "d"], &["a", "b", "c", "d"]) && !matches(&["a", SKIP, "c"], &["a", "b", "c", "d"]));
    assert_eq!(refreshed(&[SKIP, "b", "old", "d", SKIP], &["a", "b", "new", "d", "e"]), [SKIP, "b", "new", "d", SKIP]);
    assert_eq!(refreshed(&["old", SKIP], &["new", "b"]), ["new", "b"]);
}

#[test]
fn links_lead_to_files() {
    let link = Regex::new(r"\]\(([^)#:]+)[)#]").unwrap();
    let mut broken = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let targets = link.captures_iter(&text).map(|found| page.parent().unwrap().join(&found[1]));
        broken.extend(targets.filter(|target| !target.exists()).map(|target| (page.clone(), target)));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_library_page_shows_the_compiled_example() {
    let page = fs::read_to_string(root().join("docs/library.md")).unwrap();
    assert!(page.contains(include_str!("../../examples/why.rs").split_once("\n\n").unwrap().1));
}
