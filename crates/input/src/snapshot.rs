//! A List of only what scheduling reads, which gives the same answers as its source.

use std::io::{self, Write};
use std::sync::Arc;

use podfit_model::{Intake, Kind, KubeVersion, Metadata, Name, Object, PodSpec, Problem, msg};
use serde::{Deserialize, Serialize};

use crate::annotations::Annotations;
use crate::json::Text;

const FORMAT: u32 = 1;

/// The List's `podfit` field.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Stamp {
    snapshot: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    server_version: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hidden: Vec<Name>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assumptions: Vec<String>,
}

impl Stamp {
    pub fn checked(self, list: &Text) -> Result<Self, Problem> {
        if self.snapshot > FORMAT {
            let message = msg!("input-snapshot-newer", found = self.snapshot, known = FORMAT);
            return Err(Problem::at(list.locate("/podfit"), message));
        }
        Ok(self)
    }

    pub fn apply(self, intake: &mut Intake) {
        intake.partial = true;
        intake.server_version = intake.server_version.or(self.server_version.as_deref().and_then(KubeVersion::parse));
        intake.hidden.extend(self.hidden.iter().filter_map(|name| Kind::named(name)));
        intake.assumptions.extend(self.assumptions.into_iter().map(|text| msg!("input-verbatim", text = text)));
    }
}

/// The model's types are the allowlist of fields; this names the rest of what may stay.
pub struct Snapshot<'a> {
    pub intake: &'a Intake,
    /// The intake's assumptions, in English.
    pub assumptions: Vec<String>,
    pub reads_annotation: fn(&str) -> bool,
    /// By namespace and name.
    pub config_maps: &'a [(&'a str, &'a str)],
}

impl Snapshot<'_> {
    /// One object on each line, so that line numbers name objects and `grep` finds them.
    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let stamp = Stamp {
            snapshot: FORMAT,
            server_version: self.intake.server_version.map(|version| version.to_string()),
            hidden: self.intake.hidden.iter().map(|kind| kind.name().into()).collect(),
            assumptions: self.assumptions.clone(),
        };
        write!(out, r#"{{"apiVersion":"v1","kind":"List","podfit":{},"items":["#, serde_json::to_string(&stamp)?)?;
        // A replaced workload comes first, so that it is replaced again.
        let replaced = self.intake.replaced.iter().cloned().filter_map(Object::from_workload);
        for (index, object) in
            replaced.chain(self.intake.objects.iter()).filter(|object| self.keeps(object)).enumerate()
        {
            writeln!(out, "{}", if index == 0 { "" } else { "," })?;
            serde_json::to_writer(&mut *out, &self.redacted(object))?;
        }
        writeln!(out, "\n]}}")
    }

    fn keeps(&self, object: &Object) -> bool {
        let Metadata { namespace, name, .. } = object.metadata();
        object.kind() != Kind::ConfigMap || self.config_maps.contains(&(namespace, name))
    }

    fn redacted(&self, mut object: Object) -> Object {
        self.redact(object.metadata_mut());
        if let Object::Pod(pod) = &mut object
            && pod.spec.volumes.iter().any(|volume| volume.ephemeral.is_some())
        {
            self.redact_claim_templates(Arc::make_mut(&mut Arc::make_mut(pod).spec));
        }
        if let Some(workload) = object.workload_mut() {
            workload.spec.volume_claim_templates.iter_mut().for_each(|claim| self.redact(&mut claim.metadata));
            self.redact(&mut workload.template_mut().metadata);
            self.redact_claim_templates(&mut workload.template_mut().spec);
        }
        object
    }

    fn redact(&self, metadata: &mut Metadata) {
        Annotations(self.reads_annotation).drop_unread(metadata);
    }

    fn redact_claim_templates(&self, spec: &mut PodSpec) {
        let sources = spec.volumes.iter_mut().filter_map(|volume| volume.ephemeral.as_mut());
        sources.for_each(|source| self.redact(&mut source.volume_claim_template.metadata));
    }
}
