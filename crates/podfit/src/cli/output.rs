//! Where answers go, and in which format and language.

use std::io::{self, BufWriter, Write};

use clap::ValueEnum;
use podfit_model::{Problem, msg};
use podfit_render::html::Page;
use podfit_render::terminal::{Terminal, WIDEST_PROSE, harmless};
use podfit_render::{Answer, Document, write_json};
use podfit_words::Language;

#[derive(clap::Args)]
pub struct Output {
    /// Output format; sarif is for lint
    #[arg(short = 'o', long = "output", global = true, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// Language of text for people [default: from the locale]
    #[arg(long, global = true, value_enum, ignore_case = true)]
    lang: Option<Lang>,
    /// Show every node instead of groups
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Html,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
enum Lang {
    En,
    Zh,
}

impl Output {
    pub fn language(&self) -> Language {
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"]
            .into_iter()
            .filter_map(|name| std::env::var(name).ok())
            .find(|value| !value.is_empty());
        match self.lang {
            Some(Lang::Zh) => Language::Chinese,
            None if locale.is_some_and(|locale| locale.starts_with("zh")) => Language::Chinese,
            Some(Lang::En) | None => Language::English,
        }
    }

    pub fn show(&self, command: &str, answer: &impl Answer) -> Result<(), Problem> {
        match self.format {
            Format::Json => self.write(|mut out| write_json(&mut out, &answer.json())),
            Format::Text => print(self.language(), &answer.document(self.verbose)),
            Format::Html => {
                let page = Page { language: self.language() };
                self.write(|out| page.write(out, command, &answer.document(self.verbose), &answer.figures()))
            }
            Format::Sarif => Err(msg!("error-format", command = command, format = "sarif").into()),
        }
    }

    /// Writes bytes to standard output as they are.
    pub fn write(&self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Problem> {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        finish(content(&mut out).and_then(|()| out.flush()))
    }

    pub fn complain(&self, problem: &Problem) {
        let language = self.language();
        // With standard error closed there is nobody left to tell.
        let _ =
            writeln!(io::stderr(), "{} {}", language.say(&msg!("error-prefix")), harmless(&language.explain(problem)));
    }
}

/// `COLUMNS`, else the terminal's width, else that of prose.
pub(super) fn width() -> usize {
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    asked.filter(|columns| *columns > 0).or_else(measured).unwrap_or(WIDEST_PROSE)
}

fn print(language: Language, document: &Document) -> Result<(), Problem> {
    let mut out = BufWriter::new(anstream::stdout().lock());
    finish(Terminal { language, width: width() }.write(&mut out, document).and_then(|()| out.flush()))
}

/// A reader that has seen enough, such as `head`, is no error.
fn finish(written: io::Result<()>) -> Result<(), Problem> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(msg!("error-output", cause = error.to_string()).into())
        }
        _ => Ok(()),
    }
}
