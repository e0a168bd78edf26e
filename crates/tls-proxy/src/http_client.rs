use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hyper::body::Body;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};

pub type HttpClient<B> = Client<HttpsConnector<HttpConnector>, B>;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// workerd and Node close a connection that is idle for 5 s. Letting go first keeps a request from racing that.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);

/// A pooled HTTP/1.1 client that trusts `ca_file`, or else the system's roots.
pub fn build<B: Body<Data: Send> + Send>(ca_file: Option<&Path>) -> Result<HttpClient<B>> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    let tls = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots(ca_file)?)
        .with_no_client_auth();
    let connector =
        HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http().enable_http1().wrap_connector(tcp);
    Ok(Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(IDLE_TIMEOUT)
        .build(connector))
}

fn roots(ca_file: Option<&Path>) -> Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    let Some(path) = ca_file else {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        return Ok(roots);
    };
    let name = format!("--ca-file {}", path.display());
    let bytes = std::fs::read(path).context(name.clone())?;
    for certificate in CertificateDer::pem_slice_iter(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)) {
        // The parser's error would quote the line, and the file might be a key.
        let certificate = certificate.ok().with_context(|| format!("{name}: a PEM block is damaged"))?;
        roots.add(certificate).context(name.clone())?;
    }
    ensure!(!roots.is_empty(), "{name}: no PEM certificate in it");
    Ok(roots)
}
