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

/// The bytes that `process` and its descendants hold in memory.
pub(crate) fn resident(process: u32) -> u64 {
    let Ok(mut system) = System::new_with_specifics(RefreshKind::nothing()) else { return 0 };
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    let _ = system.refresh_processes_specifics(ProcessesToUpdate::All, false, memory);
    let is_descendant = |id: Pid| {
        let ancestors = std::iter::successors(Some(id), |&id| system.process(id)?.parent());
        ancestors.take(system.processes().len()).any(|id| id.as_u32() == process)
    };
    system.processes().iter().filter(|(id, _)| is_descendant(**id)).map(|(_, own)| own.memory()).sum()
}

#[cfg(unix)]
fn address_space() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}
