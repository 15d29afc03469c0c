//! Gathers the objects of several inputs, and lays them over a cluster.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use podfit_model::{Intake, Location, Object, Problem};
use walkdir::WalkDir;

use crate::{decode, json, source, yaml};

pub const DEFAULT_NAMESPACE: &str = "default";

#[derive(Default)]
pub struct Reader {
    objects: Vec<Object>,
    files: Vec<Arc<str>>,
}

impl Reader {
    /// A file, a folder, or `-` for standard input.
    pub fn add_path(&mut self, path: &Path) -> Result<(), Problem> {
        let start = source::start_of(path);
        self.files.push(start.file.clone());
        if !path.is_dir() {
            return self.read(source::open(path)?, start);
        }
        for entry in WalkDir::new(path).sort_by_file_name() {
            let path = entry.map_err(|error| source::unreadable(&start.file, &error))?.into_path();
            if path.extension().is_some_and(|ending| ["json", "yaml", "yml"].iter().any(|known| ending == *known)) {
                self.read(source::open(&path)?, source::start_of(&path))?;
            }
        }
        Ok(())
    }

    pub fn add_bytes(&mut self, name: &str, bytes: impl Read + Send) -> Result<(), Problem> {
        self.files.push(name.into());
        self.read(bytes, Location { file: name.into(), line: 1 })
    }

    fn read(&mut self, bytes: impl Read, start: Location) -> Result<(), Problem> {
        let text = source::read_all(bytes, &start)?;
        let documents = if serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok() {
            vec![json::Text { json: text, start }]
        } else {
            yaml::to_json(&text, &start)?
        };
        documents.into_iter().try_for_each(|document| decode::document(document, "", &mut self.objects))
    }

    /// Files that hold a Node are the whole cluster.
    pub fn holds_nodes(&self) -> bool {
        self.objects.iter().any(|object| matches!(object, Object::Node(_)))
    }

    /// Lays what was read over `base`. Objects that name no namespace take `namespace`.
    pub fn finish(self, mut base: Intake, namespace: &str) -> Intake {
        base.files.extend(self.files);
        for (index, mut object) in self.objects.into_iter().enumerate() {
            let is_namespaced = object.kind().is_namespaced();
            let metadata = object.metadata_mut();
            if !is_namespaced || metadata.namespace.is_empty() {
                metadata.namespace = if is_namespaced { namespace } else { "" }.into();
            }
            if metadata.name.is_empty() {
                metadata.name = format!("{}{index:05}", metadata.generate_name).into();
            }
            if let Some(earlier) = base.objects.insert(object).as_ref().and_then(Object::workload)
                && !base
                    .replaced
                    .iter()
                    .any(|first| first.kind == earlier.kind && first.metadata.key() == earlier.metadata.key())
            {
                base.replaced.push(earlier.clone());
            }
        }
        base
    }
}
