use crate::{PODFIT, SPOT, STORIES, run, run_with, widest_line};

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let is_coloured = |environment| run_with(environment, &format!("why {SPOT}")).stdout.contains('\u{1b}');
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn narrow_terminals_lose_nothing_and_do_not_overflow() {
    let ink = |text: &str| text.chars().filter(|c| !c.is_whitespace() && *c != '─').count();
    for (story, language) in itertools::iproduct!(STORIES, ["en", "zh"]) {
        let line = format!("demo {story} --lang {language}");
        let wide = run(&line).stdout;
        for width in [80, 100] {
            let narrow = run_with(&[("COLUMNS", &width.to_string())], &line).stdout;
            assert!(widest_line(&narrow) <= width && ink(&narrow) >= ink(&wide), "{narrow}");
        }
    }
}

#[test]
fn a_file_name_cannot_steer_the_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a\u{1b}[2J\u{202e}.yaml");
    let why = || {
        let arguments = ["why", "-f", "examples/pool-scaled/cluster.yaml", "-f", path.to_str().unwrap()];
        podfit_testkit::Outcome::of(PODFIT.command().env("CLICOLOR_FORCE", "1").args(arguments))
    };
    let missing = why().exits(2).stderr;
    std::fs::copy(podfit_testkit::example("pool-scaled/asked.yaml"), &path).unwrap();
    for text in [missing, why().exits(1).stdout] {
        assert!(text.contains(r"a\u{1b}[2J\u{202e}.yaml") && !text.contains("\u{1b}[2J"), "{text}");
    }
}
