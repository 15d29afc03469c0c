//! The user's own files: edited in memory for the diff, and replaced whole for `--write`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use podfit_fix::{Case, Fix, edit_manifest, unified_diff};
use podfit_model::{Problem, msg};
use podfit_render::views::fix::ManifestEdit;
use tempfile::NamedTempFile;

/// A file larger than this is a dump, whatever its objects say.
const LARGEST: u64 = 16 << 20;

/// The new text of each file that a fix changes.
#[derive(Default)]
pub struct Manifests(BTreeMap<String, String>);

impl Manifests {
    /// Makes the case's first fix that lies wholly in manifests. If that fails, it is an error only with `must`.
    pub fn edit(&mut self, case: &Case, must: bool) -> Result<Option<ManifestEdit>, Problem> {
        let Some(fix) = case.fixes.iter().position(|fix| fix.lies_in_manifests) else { return Ok(None) };
        match self.apply(&case.fixes[fix]) {
            Ok(diff) => Ok(Some(ManifestEdit { fix, diff })),
            Err(problem) if must => Err(problem),
            Err(_) => Ok(None),
        }
    }

    fn apply(&mut self, fix: &Fix) -> Result<String, Problem> {
        let files: BTreeSet<&str> =
            fix.changes.iter().filter_map(|change| Some(&*change.source.as_ref()?.file)).collect();
        let (mut diff, mut edited) = (String::new(), Vec::new());
        for file in files {
            let before =
                self.0.get(file).cloned().map_or_else(|| read(file), Ok).map_err(|error| failed(file, &error))?;
            let after = edit_manifest(file, &before, &fix.changes)?;
            diff += &unified_diff(file, &before, &after);
            edited.push((file.to_owned(), after));
        }
        self.0.extend(edited);
        Ok(diff)
    }

    /// No file is replaced until the new text of every one is safely beside it.
    pub fn write(self) -> Result<Vec<String>, Problem> {
        let stage = |(file, text): (&String, &String)| stage(file, text).map_err(|error| failed(file, &error));
        let staged = self.0.iter().map(stage).collect::<Result<Vec<_>, _>>()?;
        for (file, (temporary, path)) in self.0.keys().zip(staged) {
            temporary.persist(path).map_err(|failure| failed(file, &failure.error))?;
        }
        Ok(self.0.into_keys().collect())
    }
}

/// A pipe would give nothing the second time, or block.
fn read(file: &str) -> io::Result<String> {
    match fs::metadata(file)? {
        found if !found.is_file() => Err(io::ErrorKind::NotSeekable.into()),
        found if found.len() > LARGEST => Err(io::ErrorKind::FileTooLarge.into()),
        _ => fs::read_to_string(file),
    }
}

/// The new file, and the path that it will take: through a link, that of its target.
fn stage(file: &str, text: &str) -> io::Result<(NamedTempFile, PathBuf)> {
    let path = fs::canonicalize(file)?;
    let permissions = fs::metadata(&path)?.permissions();
    if permissions.readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut temporary = NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    temporary.write_all(text.as_bytes())?;
    temporary.as_file().set_permissions(permissions)?;
    temporary.as_file().sync_all()?;
    Ok((temporary, path))
}

fn failed(file: &str, error: &io::Error) -> Problem {
    msg!("fix-write-failed", file = file, cause = error.to_string()).into()
}
