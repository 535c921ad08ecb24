//! An allocator that tells [`Usage`](crate::Usage) what each thread takes and gives back.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

use crate::usage::record;

/// The system's allocator, counted. A program that makes it its `#[global_allocator]` gets the peak
/// memory of each stage.
pub struct CountingAllocator;

// SAFETY: every call goes to the system's allocator unchanged, and `record` neither allocates nor panics.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(layout.size() as isize);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(size as isize - layout.size() as isize);
        unsafe { System.realloc(block, layout, size) }
    }
}
