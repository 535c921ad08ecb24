//! Sizes past which a file is refused.

/// The bytes of one line of a table or list.
pub const LINE: usize = 16 << 20;
/// The depth of brackets or elements.
pub const NESTING: usize = 64;
/// The nodes that a matrix may declare.
pub const DECLARED_NODES: usize = 50_000_000;
/// The bytes of a file, once decompressed.
pub const FILE: u64 = 16 << 30;

/// The most that `compressed` bytes may expand to. Real graphs expand 3 to 30 times.
pub fn decompressed(compressed: usize) -> u64 {
    (compressed as u64 * 200).clamp(64 << 20, FILE)
}
