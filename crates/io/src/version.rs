//! The version of the stored formats: scores, manifests, splits, and Parquet and NumPy embeddings.

/// The format that this release writes.
pub const FORMAT: u32 = 1;
/// The key of the version in a Parquet file's metadata.
pub const PARQUET_KEY: &str = "tne_format";

/// Refuses a file that a later release wrote.
pub fn check(version: u32) -> Result<(), String> {
    match version {
        ..=FORMAT => Ok(()),
        _ => Err(format!("it has format {version}, and this tne reads up to {FORMAT}; upgrade tne")),
    }
}
