//! One GET, tried again while that may help.

use std::error::Error;
use std::time::Duration;

use http::header::RETRY_AFTER;
use kube::client::Body;
use podfit_model::{Message, msg};
use serde_json::Value;

use crate::Server;

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const MOST_TRIES: u32 = 3;
/// A server that sheds load says when to come back, so it gets more patience.
const MOST_TRIES_IN_OVERLOAD: u32 = 8;

pub(crate) struct Refusal {
    /// None if no whole answer came.
    pub code: Option<u16>,
    pub cause: Message,
    retry_after: Option<Duration>,
}

impl Refusal {
    pub fn is_overload(&self) -> bool {
        self.code == Some(429)
    }

    pub fn may_pass(&self) -> bool {
        matches!(self.code, None | Some(429 | 500..))
    }

    pub fn without_answer(cause: Message) -> Self {
        Self { code: None, cause, retry_after: None }
    }

    pub fn of_error(error: impl Error) -> Self {
        Self::without_answer(msg!("input-verbatim", text = root_cause(&error)))
    }
}

impl Server {
    pub(crate) async fn get(&self, target: &str, is_worth_retrying: fn(&Refusal) -> bool) -> Result<String, Refusal> {
        let timeout = self.access.request_timeout;
        let mut tries = 0;
        loop {
            let refusal = match tokio::time::timeout(timeout, self.get_once(target)).await {
                Ok(Ok(body)) => return Ok(body),
                Ok(Err(refusal)) => refusal,
                Err(_) => Refusal::without_answer(msg!("live-timed-out", seconds = timeout.as_secs())),
            };
            tries += 1;
            if !is_worth_retrying(&refusal)
                || tries >= if refusal.is_overload() { MOST_TRIES_IN_OVERLOAD } else { MOST_TRIES }
            {
                return Err(refusal);
            }
            tokio::time::sleep(refusal.retry_after.unwrap_or(FIRST_PAUSE * (1 << tries)).min(LONGEST_PAUSE)).await;
        }
    }

    async fn get_once(&self, target: &str) -> Result<String, Refusal> {
        let request = http::Request::get(target).body(Body::empty()).map_err(Refusal::of_error)?;
        let (head, body) = self.client.send(request).await.map_err(Refusal::of_error)?.into_parts();
        let body = String::from_utf8(body.collect_bytes().await.map_err(Refusal::of_error)?.into())
            .map_err(Refusal::of_error)?;
        if head.status.is_success() {
            return Ok(body);
        }
        let status: Value = serde_json::from_str(&body).unwrap_or_default();
        let text = status["message"].as_str().or(head.status.canonical_reason()).unwrap_or_default();
        let seconds = head.headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let code = head.status.as_u16();
        Err(Refusal {
            code: Some(code),
            cause: msg!("live-status", code = code, text = text),
            retry_after: seconds.map(Duration::from_secs),
        })
    }
}

/// The outer errors only name the layers of the HTTP client.
pub(crate) fn root_cause(error: &dyn Error) -> String {
    std::iter::successors(error.source(), |&error| error.source())
        .last()
        .map_or_else(|| error.to_string(), ToString::to_string)
}
