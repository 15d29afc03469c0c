//! The public library. No internal type may show in a signature here.

use std::fmt;
use std::path::Path;

use podfit_input::{Decoder, Reader};
use podfit_model::Problem;
use podfit_model::labels::DEFAULT_NAMESPACE;
use podfit_render::english;
use podfit_why::Depth;
use podfit_words::Language;
use podfit_world::{Selection, Settings, World};

/// Nodes, pods and workloads, ready to be asked about. Asking leaves them as they were.
///
/// The Kubernetes version and the provider are recognised as the command line does by default.
pub struct Cluster {
    world: World,
}

impl Cluster {
    /// Reads files and folders in order, as `-f` does.
    ///
    /// # Errors
    /// If one cannot be read or is not valid, or if none of them holds a node.
    pub fn from_files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        Self::read(|reader| paths.into_iter().try_for_each(|path| reader.add_path(path.as_ref()))).map_err(Error)
    }

    /// Reads JSON, YAML or pasted kubectl output. Errors refer to it as the file `name`.
    ///
    /// # Errors
    /// If it is not valid, or holds no node.
    pub fn from_text(name: &str, text: &str) -> Result<Self, Error> {
        Self::read(|reader| reader.add_bytes(name, text.as_bytes())).map_err(Error)
    }

    /// Explains every pod that has no node, and the replicas that manifests would create.
    ///
    /// # Errors
    /// If a workload is past a limit on input.
    pub fn why_pending(&mut self) -> Result<Answer, Error> {
        self.ask(&Selection::default())
    }

    /// Explains one pod, given as `NAME`, or one workload, given as `KIND/NAME` such as `deploy/web`.
    ///
    /// # Errors
    /// If there is no such target.
    pub fn why(&mut self, namespace: &str, target: &str) -> Result<Answer, Error> {
        self.ask(&Selection {
            target: Some(target.to_owned()),
            namespace: Some(namespace.into()),
            ..Selection::default()
        })
    }

    fn read(add: impl FnOnce(&mut Reader) -> Result<(), Problem>) -> Result<Self, Problem> {
        let mut reader = Reader::new(Decoder::new(podfit_providers::reads_annotation), None);
        add(&mut reader)?;
        let intake = reader.finish(podfit_model::Intake::default(), DEFAULT_NAMESPACE)?;
        if !intake.knows_nodes() {
            return Err(podfit_model::msg!("error-no-nodes").into());
        }
        let providers = podfit_providers::recognise(&intake.objects, None)?;
        Ok(Self { world: World::build(intake, Settings { providers, ..Settings::default() })? })
    }

    fn ask(&mut self, selection: &Selection) -> Result<Answer, Error> {
        // What is assumed for one question must not turn up in the next.
        let standing = self.world.assumptions.clone();
        let report = podfit_why::why(&mut self.world, selection, Depth::Summary);
        self.world.assumptions = standing;
        let report = report.map_err(Error)?;
        let refusal = |subject: &podfit_why::Subject| {
            let (reason, _) = subject.refusal.as_ref()?;
            Some(format!("{}: {}", subject.follow_up, english(reason)))
        };
        Ok(Answer {
            pods: report.pods().map(|(_, pod)| PodAnswer::of(pod)).collect(),
            refusals: report.subjects.iter().filter_map(refusal).collect(),
            assumptions: report.assumptions.iter().map(english).collect(),
        })
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Cluster").field("nodes", &self.world.cluster.all_nodes().len()).finish_non_exhaustive()
    }
}

/// What was found. Its sentences are English, and their wording may change.
#[derive(Clone, Debug)]
pub struct Answer {
    pods: Vec<PodAnswer>,
    refusals: Vec<String>,
    assumptions: Vec<String>,
}

impl Answer {
    /// One for each pod that was asked about.
    pub fn pods(&self) -> &[PodAnswer] {
        &self.pods
    }

    /// Why admission would not create some pods at all, such as for a quota.
    pub fn refusals(&self) -> &[String] {
        &self.refusals
    }

    /// What podfit could not know or does not model. The verdicts hold if these do.
    pub fn assumptions(&self) -> &[String] {
        &self.assumptions
    }
}

/// What the scheduler makes of one pod.
#[derive(Clone, Debug)]
pub struct PodAnswer {
    namespace: String,
    name: String,
    verdict: Verdict,
    node: Option<String>,
    message: Option<String>,
    causes: Vec<String>,
}

impl PodAnswer {
    fn of(podfit_why::PodAnswer { pod, explanation }: &podfit_why::PodAnswer) -> Self {
        Self {
            namespace: pod.namespace().to_string(),
            name: pod.name().to_string(),
            verdict: match explanation.verdict {
                podfit_why::Verdict::Fits => Verdict::Fits,
                podfit_why::Verdict::Placed => Verdict::Placed,
                podfit_why::Verdict::Preempts => Verdict::Preempts,
                podfit_why::Verdict::Unschedulable => Verdict::Unschedulable,
                podfit_why::Verdict::Waiting => Verdict::Waiting,
            },
            node: explanation.node.as_ref().map(ToString::to_string),
            message: explanation.message.clone(),
            causes: explanation.causes.iter().map(|cause| english(&cause.summary)).collect(),
        }
    }

    /// The pod's namespace.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// The pod's name; podfit makes one up for a replica that does not exist yet.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it gets a node.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The node that it has or would get.
    pub fn node(&self) -> Option<&str> {
        self.node.as_deref()
    }

    /// kube-scheduler's own FailedScheduling text; none if a node fits.
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// Each names a minimal set of rules that together reject every node, the smallest first.
    pub fn causes(&self) -> &[String] {
        &self.causes
    }
}

/// Whether a pod gets a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// A node would take it.
    Fits,
    /// It already has a node.
    Placed,
    /// It would get a node once pods of lower priority are evicted.
    Preempts,
    /// No node would take it.
    Unschedulable,
    /// No scheduler tries it: it is gated, or names one that is not known to run.
    Waiting,
}

/// Why there is no answer. It displays as `file:line: cause`, or as the cause alone.
#[derive(Clone, Debug)]
pub struct Error(Problem);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&Language::English.explain(&self.0))
    }
}

impl std::error::Error for Error {}
