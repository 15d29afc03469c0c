//! Where answers go, and in which format and language.

use std::io::{self, BufWriter, Write};

use clap::ValueEnum;
use podfit_model::{Problem, msg};
use podfit_render::terminal::{Terminal, harmless};
use podfit_render::{Answer, write_json};
use podfit_words::Language;

/// Prose is hard to read in longer lines; pipes get this width too.
const WIDEST: usize = 120;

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
            Format::Text => {
                let width = terminal_size::terminal_size_of(io::stdout())
                    .map_or(WIDEST, |(width, _)| usize::from(width.0).min(WIDEST));
                let terminal = Terminal { language: self.language(), width };
                let mut out = BufWriter::new(anstream::stdout().lock());
                finish(terminal.write(&mut out, &answer.document(self.verbose)).and_then(|()| out.flush()))
            }
            Format::Html => Err(msg!("error-format", command = command, format = "html").into()),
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

/// A reader that has seen enough, such as `head`, is no error.
fn finish(written: io::Result<()>) -> Result<(), Problem> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(msg!("error-output", cause = error.to_string()).into())
        }
        _ => Ok(()),
    }
}
