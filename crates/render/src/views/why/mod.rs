//! The answer of `podfit why`.

mod headline;
pub mod json;
mod section;

use itertools::Itertools;
use podfit_model::{Arg, msg};
use podfit_why::{Report, Subject};

use crate::html::{Figure, figures};
use crate::{Answer, Block, Document, Tone};

/// With more subjects than this to tell of, only the first is told in full.
const IN_FULL: usize = 2;
const IN_BRIEF: usize = 10;

pub struct Why {
    pub report: Report,
    /// What closes the answer: the best fix, or where to find one.
    pub cure: Vec<Block>,
}

fn urgency(subject: &Subject) -> impl Ord + use<> {
    (!subject.has_finding(), !subject.pods.iter().any(|pod| pod.explanation.surprising))
}

impl Answer for Why {
    fn document(&self, verbose: bool) -> Document {
        let report = &self.report;
        let mut document = Document::about(&report.files, report.context.as_deref(), report.version);
        let subjects = report.subjects.iter().sorted_by_key(|subject| urgency(subject)).collect_vec();
        let findings = subjects.iter().filter(|subject| subject.has_finding()).count();
        let in_full = match if findings > 0 { findings } else { subjects.len() } {
            _ if verbose => subjects.len(),
            few @ ..=IN_FULL => few,
            _ => 1,
        };
        for subject in &subjects[..in_full] {
            document.push(Block::Gap);
            section::write(&mut document, report, subject, verbose);
        }
        let rest = &subjects[in_full..];
        if !rest.is_empty() {
            document.blocks.extend([Block::Gap, Block::Heading(msg!("why-others"))]);
            document.blocks.extend(rest.iter().take(IN_BRIEF).map(|subject| Block::Bullet(headline::brief(subject))));
            document.blocks.extend(
                (rest.len() > IN_BRIEF).then(|| Block::Aside(msg!("why-more-subjects", count = rest.len() - IN_BRIEF))),
            );
        }
        if subjects.is_empty() {
            document.blocks.extend([
                Block::Gap,
                Block::Verdict(Tone::Good, msg!("why-head-nothing")),
                Block::Aside(msg!("why-nothing-hint")),
            ]);
        }
        if !report.starting.is_empty() {
            let pods = Arg::some_of(report.starting.iter().map(|pod| pod.metadata.full_name()), 3);
            document.blocks.extend([Block::Gap, Block::Paragraph(msg!("why-starting", pods = pods))]);
        }
        document.push(Block::Gap);
        document.blocks.extend(self.cure.iter().cloned());
        document.push_assumptions(&report.assumptions);
        document
    }

    fn json(&self) -> impl serde::Serialize {
        json::WhyJson::of(&self.report)
    }

    fn figures(&self) -> Vec<Figure> {
        let subjects = self.report.subjects.iter().sorted_by_key(|subject| urgency(subject));
        figures::why(&self.report.nodes, subjects.filter_map(headline::spokesman))
    }
}
