//! The flags that say where the cluster and the manifests come from.

use std::path::{Path, PathBuf};

use podfit_input::{DEFAULT_NAMESPACE, Reader};
use podfit_model::{Intake, Problem};
use podfit_words::Language;

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// Objects as JSON or YAML, or pasted kubectl output: a file, a folder, or - for stdin. Repeatable
    #[arg(short = 'f', long = "filename", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Never contact a server
    #[arg(long)]
    offline: bool,
    /// The kubeconfig file to use
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context to use
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// The namespace of targets, and of objects that name none
    #[arg(short, long, value_name = "NAME")]
    pub namespace: Option<String>,
}

impl InputArgs {
    /// The files, laid over the live cluster unless they hold a Node.
    pub fn read(&self, language: Language) -> Result<Intake, Problem> {
        self.read_live_if(true, language)
    }

    /// Like [`Self::read`], but contacts a server only if `live`.
    pub fn read_live_if(&self, _live: bool, _language: Language) -> Result<Intake, Problem> {
        let mut reader = Reader::default();
        self.files.iter().try_for_each(|path| reader.add_path(path))?;
        Ok(reader.finish(Intake::default(), self.namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE)))
    }

    /// One more file by itself, such as that of `--apply`, with the namespace default of `cluster`.
    pub fn read_another(&self, path: &Path, cluster: &Intake) -> Result<Intake, Problem> {
        let mut reader = Reader::default();
        reader.add_path(path)?;
        let namespace = self.namespace.as_deref().or(cluster.context_namespace.as_deref());
        Ok(reader.finish(Intake::default(), namespace.unwrap_or(DEFAULT_NAMESPACE)))
    }
}
