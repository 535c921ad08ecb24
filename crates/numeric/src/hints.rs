//! Hints about memory, which need `unsafe` and change no result.
#![allow(unsafe_code)]

/// Starts loading the cache line of `value`.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of every x86-64 processor, and a prefetch neither reads nor faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// An empty vector with room for `capacity` items, on huge pages where Linux offers them on request.
/// Random access to a large matrix otherwise spends much of its time translating addresses.
pub(crate) fn huge_vec<T>(capacity: usize) -> Vec<T> {
    const HUGE_PAGE: usize = 2 << 20;
    let mut items: Vec<T> = Vec::with_capacity(capacity);
    let (start, bytes) = (items.as_mut_ptr().cast::<u8>(), capacity * size_of::<T>());
    #[cfg(target_os = "linux")]
    if bytes > 2 * HUGE_PAGE {
        let skip = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
        // SAFETY: the range lies within this allocation, and this advice leaves its content alone.
        unsafe {
            libc::madvise(start.add(skip).cast(), (bytes - skip) / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE)
        };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (start, bytes, HUGE_PAGE);
    items
}
