//! How an embedding's file stores two sides: their prefix, a colon, and a 0 or 1 for each row.

use tne_graph::Sides;

/// The key in a Parquet file's metadata.
pub(crate) const KEY: &str = "tne_sides";

pub(crate) fn encode(sides: &Sides) -> String {
    sides
        .prefix
        .chars()
        .chain([':'])
        .chain(sides.is_second.iter().map(|&second| if second { '1' } else { '0' }))
        .collect()
}

/// The `stored` sides if they fit `names`, or else those that the names' prefix shows.
pub(crate) fn decode(stored: Option<&str>, names: &[String]) -> Option<Sides> {
    if let Some((prefix, flags)) =
        stored.and_then(|stored| stored.split_once(':')).filter(|(_, flags)| flags.len() == names.len())
    {
        return Some(Sides {
            is_second: flags.bytes().map(|flag| flag == b'1').collect(),
            prefix: prefix.into(),
        });
    }
    let ids: foldhash::HashSet<&str> =
        names.iter().filter_map(|name| name.strip_prefix(Sides::PREFIX)).collect();
    let share_an_id = !ids.is_empty() && names.iter().any(|name| ids.contains(name.as_str()));
    let is_second = || names.iter().map(|name| name.starts_with(Sides::PREFIX)).collect();
    share_an_id.then(|| Sides { is_second: is_second(), prefix: Sides::PREFIX.into() })
}
