//! Hashes source code at build time, so that cached results die with the code that made them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use proc_macro::{Literal, TokenStream, TokenTree};
use sha2::{Digest, Sha256};

/// Expands to the SHA-256, as a string, of a folder of the calling crate and of the lock file.
///
/// Cargo recompiles a crate when its source or a dependency changes, which expands this again.
#[proc_macro]
pub fn source_hash(folder: TokenStream) -> TokenStream {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets the crate's folder"));
    let mut hash = Sha256::new();
    let lock = root.ancestors().map(|folder| folder.join("Cargo.lock")).find(|lock| lock.exists());
    for path in lock.into_iter().chain([root.join(folder.to_string().trim_matches('"'))]) {
        absorb(&path, &mut hash).expect("the crate's source is readable");
    }
    let digits: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    TokenTree::from(Literal::string(&digits)).into()
}

fn absorb(path: &Path, hash: &mut Sha256) -> io::Result<()> {
    if !path.is_dir() {
        hash.update(Sha256::digest(fs::read(path)?));
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    // Editors keep their own files beside the source.
    entries.retain(|entry| {
        entry.is_dir() || entry.is_file() && entry.extension().is_some_and(|extension| extension == "rs")
    });
    entries.sort();
    entries.iter().try_for_each(|entry| absorb(entry, hash))
}
