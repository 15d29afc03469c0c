//! Requests to the API server.

use std::error::Error;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures::AsyncBufRead;
use http::header::{CONTENT_TYPE, USER_AGENT};
use http::{Method, Request, StatusCode};
use podfit_model::{Kind, Metadata};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};

const REQUEST_LIMIT: Duration = Duration::from_secs(60);
/// Failing a throttled write at once would only cause more writes.
const THROTTLED_TRIES: u32 = 6;

#[derive(Clone)]
pub struct Api {
    client: kube::Client,
    /// When the lease runs out, if there is one. No write starts after that, even in a process
    /// that was paused and has not noticed yet.
    term_ends: Arc<Mutex<Option<Instant>>>,
}

#[derive(Debug)]
pub struct ApiError {
    /// The HTTP status, if the server answered.
    pub code: Option<u16>,
    cause: String,
}

impl Api {
    pub fn new(client: kube::Client) -> Self {
        Self { client, term_ends: Arc::default() }
    }

    pub fn write_until(&self, end: Instant) {
        *self.term_ends.lock().unwrap_or_else(PoisonError::into_inner) = Some(end);
    }

    pub async fn get_text(&self, path: &str) -> Result<String, ApiError> {
        self.send(Method::GET, path, None).await
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, ApiError> {
        Ok(serde_json::from_str(&self.get_text(path).await?)?)
    }

    pub async fn stream(&self, path: &str) -> Result<impl AsyncBufRead + use<>, ApiError> {
        Ok(timeout(REQUEST_LIMIT, self.client.request_stream(request(Method::GET, path, None)?)).await??)
    }

    /// A PATCH is a strategic merge patch.
    pub async fn write(&self, method: Method, path: &str, body: &Value) -> Result<(), ApiError> {
        let mut retry = Retry::default();
        loop {
            let term_ends = *self.term_ends.lock().unwrap_or_else(PoisonError::into_inner);
            if term_ends.is_some_and(|end| end <= Instant::now()) {
                // The process is about to exit.
                return std::future::pending().await;
            }
            match self.send(method.clone(), path, Some(body)).await {
                Err(error) if error.is(StatusCode::TOO_MANY_REQUESTS) && retry.failures < THROTTLED_TRIES => {
                    retry.pause().await
                }
                sent => return sent.map(drop),
            }
        }
    }

    /// Sends whether or not this replica leads.
    pub async fn send(&self, method: Method, path: &str, body: Option<&Value>) -> Result<String, ApiError> {
        Ok(timeout(REQUEST_LIMIT, self.client.request_text(request(method, path, body)?)).await??)
    }
}

fn request(method: Method, path: &str, body: Option<&Value>) -> Result<Request<Vec<u8>>, ApiError> {
    let content_type =
        if method == Method::PATCH { "application/strategic-merge-patch+json" } else { "application/json" };
    let request = Request::builder().method(method).uri(path).header(CONTENT_TYPE, content_type);
    let request = request.header(USER_AGENT, concat!("podfit/", env!("CARGO_PKG_VERSION")));
    Ok(request.body(body.map(serde_json::to_vec).transpose()?.unwrap_or_default())?)
}

pub fn object_path(kind: Kind, Metadata { namespace, name, .. }: &Metadata) -> String {
    format!("{}/{name}", kind.collection_path(kind.api_version(), kind.is_namespaced().then_some(namespace)))
}

impl ApiError {
    pub fn refused(code: u16, cause: String) -> Self {
        Self { code: Some(code), cause }
    }

    pub fn is(&self, status: StatusCode) -> bool {
        self.code == Some(status.as_u16())
    }

    pub fn is_denial(&self) -> bool {
        self.is(StatusCode::UNAUTHORIZED) || self.is(StatusCode::FORBIDDEN)
    }
}

impl<E: Error + 'static> From<E> for ApiError {
    fn from(error: E) -> Self {
        let error: &(dyn Error + 'static) = &error;
        if let Some(kube::Error::Api(status)) = error.downcast_ref() {
            return Self::refused(status.code, status.message.clone());
        }
        let root = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
        Self { code: None, cause: root.to_string() }
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

/// Pauses between tries at a server that does not answer.
#[derive(Default)]
pub struct Retry {
    failures: u32,
}

impl Retry {
    pub async fn pause(&mut self) {
        let longest = 200 << self.failures.min(5);
        self.failures += 1;
        sleep(Duration::from_millis(fastrand::u64(longest / 2..longest))).await;
    }
}
