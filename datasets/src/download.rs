//! Downloads, with the system's certificates and the environment's proxy.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ureq::Proxy;
use ureq::tls::{RootCerts, TlsConfig};

use crate::{RemoteFile, sha256};

const MAX_DOWNLOAD: u64 = 1 << 30;

/// The proxy for `url`. As in curl, that of its scheme comes before `ALL_PROXY`, which ureq would prefer.
fn proxy_for(url: &str) -> Result<Option<Proxy>, ureq::Error> {
    if let (Some(any), Ok(address)) = (Proxy::try_from_env(), url.parse())
        && any.is_no_proxy(&address)
    {
        return Ok(None);
    }
    let scheme = url.split(':').next().unwrap_or_default();
    let names = [scheme, "all"].map(|kind| format!("{kind}_proxy"));
    let names = names.into_iter().flat_map(|name| [name.clone(), name.to_uppercase()]);
    let address = names.filter_map(|name| std::env::var(name).ok()).find(|address| !address.is_empty());
    address.as_deref().map(Proxy::new).transpose()
}

impl RemoteFile {
    /// Puts the verified file into `folder`, whole or not at all.
    pub(crate) fn download(&self, folder: &Path) -> io::Result<()> {
        #[allow(
            deprecated,
            reason = "it lacks post-quantum secrecy, which public files with checksums don't need"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let agent = ureq::config::Config::builder()
            .tls_config(tls.build())
            .proxy(proxy_for(&self.url).map_err(ureq::Error::into_io)?)
            .timeout_connect(Some(Duration::from_secs(20)))
            .timeout_global(Some(Duration::from_secs(900)))
            .build()
            .new_agent();
        let mut response = agent.get(&self.url).call().map_err(ureq::Error::into_io)?;
        let body = response.body_mut().with_config().limit(MAX_DOWNLOAD);
        let bytes = body.read_to_vec().map_err(ureq::Error::into_io)?;
        if sha256(&bytes) != self.sha256 {
            return Err(io::Error::other(format!("the checksum is {}, not {}", sha256(&bytes), self.sha256)));
        }
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&bytes)?;
        file.persist(folder.join(&self.file))?;
        Ok(())
    }
}
