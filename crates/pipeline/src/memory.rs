//! How much memory there is, and the refusal of a job that needs more.

use anyhow::{Result, bail};
use bytesize::ByteSize;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::stages::Job;

/// The memory that this machine or container can spare, in bytes.
pub fn available() -> u64 {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let spare = |system: System| {
        system.available_memory().min(system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory))
    };
    system.map_or(u64::MAX, spare)
}

/// Refuses the work if one of `jobs` alone needs more than `budget` bytes.
pub fn admit<'a>(jobs: impl IntoIterator<Item = &'a Job>, budget: u64) -> Result<()> {
    match jobs.into_iter().max_by_key(|job| job.memory()) {
        Some(job) => require(&job.describe(), job.memory(), budget),
        None => Ok(()),
    }
}

/// Refuses `work` if it needs more than `budget` bytes.
pub fn require(work: &str, needed: u64, budget: u64) -> Result<()> {
    if needed > budget {
        bail!(
            "{work} would need about {} of memory, and there is {}; lower `dim`, or for lda and hmm `k`, `walks` and `length`, or raise --memory",
            ByteSize(needed).display().si(),
            ByteSize(budget).display().si()
        );
    }
    Ok(())
}
