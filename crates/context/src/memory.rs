//! How much memory this process may still take, and how much a process holds.

use sysinfo::{MemoryRefreshKind, Pid, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

/// The least of what the machine, the process's own control group and `ulimit -v` leave.
pub(crate) fn available() -> u64 {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let (Ok(mut system), Ok(id)) = (System::new_with_specifics(ram), sysinfo::get_current_pid()) else {
        return u64::MAX;
    };
    let own_memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    let _ = system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, own_memory);
    let process = system.process(id);
    // A Slurm job's limit is on its own group, and a container's on the root.
    let groups = [process.and_then(|process| process.cgroup_limits()), system.cgroup_limits()];
    let mapped = process.map_or(0, |process| process.virtual_memory());
    let limits = groups.into_iter().flatten().map(|group| group.total_memory);
    limits
        .chain(address_space().map(|limit| limit.saturating_sub(mapped)))
        .fold(system.available_memory(), u64::min)
}

/// The bytes that a process and its descendants hold in memory.
#[derive(Default)]
pub(crate) struct Resident {
    pub now: u64,
    /// The most that any one of them has held, where the system records it.
    pub highest: u64,
}

pub(crate) fn resident(process: u32) -> Resident {
    let Ok(mut system) = System::new_with_specifics(RefreshKind::nothing()) else {
        return Resident::default();
    };
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    let _ = system.refresh_processes_specifics(ProcessesToUpdate::All, false, memory);
    let is_descendant = |id: Pid| {
        let ancestors = std::iter::successors(Some(id), |&id| system.process(id)?.parent());
        ancestors.take(system.processes().len()).any(|id| id.as_u32() == process)
    };
    let family = system.processes().iter().filter(|(id, _)| is_descendant(**id));
    Resident {
        now: family.clone().map(|(_, own)| own.memory()).sum(),
        highest: family.filter_map(|(&id, _)| high_water_mark(id)).max().unwrap_or(0),
    }
}

fn high_water_mark(process: Pid) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}

#[cfg(unix)]
fn address_space() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}
