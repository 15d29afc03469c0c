//! All objects of one kind, page by page. A page is made slim while the next one is on its way.

use kube::api::ListParams;
use podfit_input::Decoder;
use podfit_model::{Kind, Name, Object, Problem, msg};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::Server;
use crate::request::Refusal;

/// Everything, unless it is narrowed.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub namespace: Option<Name>,
    pub name: Option<Name>,
}

#[derive(Debug, Default)]
pub struct Listing {
    pub objects: Vec<Object>,
    /// One for each object that could not be read.
    pub skipped: Vec<Problem>,
}

#[derive(Debug)]
pub enum ListError {
    /// The server has no such API.
    Absent,
    Forbidden,
    Failed(Problem),
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: PageMetadata,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PageMetadata {
    #[serde(rename = "continue")]
    next: String,
    remaining_item_count: u64,
}

impl Server {
    pub(crate) async fn list(&self, kind: Kind, scope: &Scope, decoder: &Decoder) -> Result<Listing, ListError> {
        for version in kind.api_versions() {
            let path = kind.collection_path(&version, scope.namespace.as_deref());
            let refusal = match self.consistent_list(kind, path, scope, decoder).await {
                Ok(listing) => return Ok(listing),
                Err(refusal) => refusal,
            };
            let message = match refusal.code {
                Some(404) => continue,
                Some(403) => return Err(ListError::Forbidden),
                Some(401) => msg!("live-unauthorized", context = &self.context),
                _ => msg!("live-list-failed", resource = kind.plural(), context = &self.context, cause = refusal.cause),
            };
            return Err(ListError::Failed(message.into()));
        }
        Err(ListError::Absent)
    }

    /// Pages of two moments would not be one cluster, so an expired list starts over: at last in one piece.
    async fn consistent_list(
        &self,
        kind: Kind,
        path: String,
        scope: &Scope,
        decoder: &Decoder,
    ) -> Result<Listing, Refusal> {
        let fields = scope.name.as_ref().map(|name| format!("metadata.name={name}"));
        let whole = ListParams { field_selector: fields, ..ListParams::default() };
        let paged = ListParams { limit: Some(self.access.chunk_size).filter(|size| *size > 0), ..whole.clone() };
        for _ in 0..2 {
            match self.pages(kind, &path, paged.clone(), decoder).await {
                Err(refusal) if refusal.code == Some(410) => {}
                settled => return settled,
            }
        }
        self.pages(kind, &path, whole, decoder).await
    }

    async fn pages(
        &self,
        kind: Kind,
        path: &str,
        mut params: ListParams,
        decoder: &Decoder,
    ) -> Result<Listing, Refusal> {
        let mut listing = Listing::default();
        let mut decoding = Vec::new();
        loop {
            let request = kube::core::Request::new(path).list(&params).map_err(Refusal::of_error)?;
            let body = self.get(&request.uri().to_string(), Refusal::may_pass).await?;
            let Page { metadata, items } = serde_json::from_str(&body).map_err(Refusal::of_error)?;
            let items: Vec<Box<RawValue>> = items.into_iter().flatten().map(ToOwned::to_owned).collect();
            if decoding.is_empty() {
                self.progress.inc_length(items.len() as u64 + metadata.remaining_item_count);
            }
            self.progress.inc(items.len() as u64);
            let decoder = decoder.clone();
            let decode = move || items.iter().map(|item| decoder.stored(kind, item.get())).collect::<Vec<_>>();
            decoding.push(tokio::task::spawn_blocking(decode));
            if metadata.next.is_empty() {
                break;
            }
            params.continue_token = Some(metadata.next);
        }
        for page in decoding {
            for decoded in page.await.map_err(Refusal::of_error)? {
                decoded.map_or_else(|problem| listing.skipped.push(problem), |object| listing.objects.push(object));
            }
        }
        Ok(listing)
    }
}
