use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Bytes;
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use hyper::{Method, Request, StatusCode, Uri};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::http_client::HttpClient;
use crate::metrics::Metrics;
use crate::throttle::{LastTime, ThrottledLog};

const MAX_ANSWER_BYTES: usize = 64 << 20;
/// For this long after it fails, a colo is asked last.
const COOL_OFF: Duration = Duration::from_secs(5);

/// One zone's token, and the colos at which to use it.
pub struct Zone {
    pub id: String,
    pub colos: Vec<Colo>,
    authorization: HeaderValue,
    http: HttpClient<Full<Bytes>>,
    metrics: Arc<Metrics>,
}

pub struct Colo {
    origin: String,
    failed: LastTime,
    log: ThrottledLog,
}

/// An error in the colo's own words.
#[derive(Debug, Deserialize)]
pub struct Refusal {
    code: String,
    message: String,
}

#[derive(Deserialize)]
struct ErrorBody {
    error: Refusal,
}

impl Zone {
    pub fn new(
        id: &str,
        authorization: HeaderValue,
        urls: &[Uri],
        http: HttpClient<Full<Bytes>>,
        metrics: Arc<Metrics>,
    ) -> Arc<Self> {
        let colo = |url: &Uri| Colo {
            origin: url.to_string().trim_end_matches('/').to_owned(),
            failed: LastTime::default(),
            log: ThrottledLog::default(),
        };
        Arc::new(Self { id: id.to_owned(), colos: urls.iter().map(colo).collect(), authorization, http, metrics })
    }

    /// Indexes into `colos`: in the operator's order, but those that failed lately come last.
    pub fn preference(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.colos.len()).collect();
        order.sort_by_cached_key(|&index| self.colos[index].failed.is_within(COOL_OFF));
        order
    }

    /// Calls `/v1/zones/{id}/{path}`: a POST if there is a body.
    pub async fn call<T: DeserializeOwned>(
        &self,
        colo: &Colo,
        path: &str,
        body: Option<Bytes>,
        timeout: Duration,
    ) -> Result<T> {
        let exchange = async {
            let request = Request::builder()
                .method(if body.is_some() { Method::POST } else { Method::GET })
                .uri(format!("{}/v1/zones/{}/{path}", colo.origin, self.id))
                .header(AUTHORIZATION, &self.authorization)
                .header(CONTENT_TYPE, "application/json")
                .body(Full::new(body.unwrap_or_default()))?;
            let response = match self.http.request(request.clone()).await {
                // The colo may have closed a pooled connection just then. Every call here is safe to repeat.
                Err(error) if !error.is_connect() => self.http.request(request).await?,
                response => response?,
            };
            let status = response.status();
            let answer = Limited::new(response.into_body(), MAX_ANSWER_BYTES).collect().await;
            parse_answer(status, &answer.map_err(|error| anyhow!(error))?.to_bytes())
        };
        tokio::time::timeout(timeout, exchange).await.context("no answer in time")?
    }

    pub fn report(&self, colo: &Colo, error: &anyhow::Error) {
        self.metrics.count_colo_error(&colo.origin);
        colo.log.warn(format_args!("zone {} at {colo}: {error:#}", self.id));
    }
}

impl Colo {
    pub fn cool_off(&self) {
        self.failed.set_now();
    }
}

impl Refusal {
    pub fn is_about_token(&self) -> bool {
        matches!(self.code.as_str(), "unauthenticated" | "forbidden")
    }
}

impl fmt::Display for Colo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.origin)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", format!("{} ({})", self.message, self.code).replace(char::is_control, " "))
    }
}

impl std::error::Error for Refusal {}

fn parse_answer<T: DeserializeOwned>(status: StatusCode, body: &[u8]) -> Result<T> {
    if status.is_success() {
        return serde_json::from_slice(body).context("the answer is not a colo's");
    }
    match serde_json::from_slice::<ErrorBody>(body) {
        Ok(ErrorBody { error }) => Err(error.into()),
        Err(_) => Err(anyhow!("HTTP {status}, from something that is not a colo")),
    }
}
