//! Whether a spec's claims hold.

use itertools::Itertools;
use tne_evaluation::stats::{holm, is_significant};
use tne_experiment::{Spec, Summary};

use super::{caption, interval};
use crate::Table;

pub(crate) fn claims(spec: &Spec, summary: &Summary) -> Option<Table> {
    let compared = spec.claims.iter().map(|claim| (claim, claim.comparisons(summary))).collect_vec();
    let mut corrected = holm(compared.iter().flat_map(|(_, all)| all).map(|own| own.gain.p)).into_iter();
    let mut rows = Vec::new();
    for (claim, all) in &compared {
        let gains = all.iter().map(|own| own.gain);
        let Some((low, high)) = gains.clone().minmax_by(|a, b| a.mean.total_cmp(&b.mean)).into_option()
        else {
            continue;
        };
        let verdict = match all.iter().filter(|own| own.holds).count() {
            0 => "does not hold".into(),
            held if held == all.len() => "holds".into(),
            held => format!("holds in {held} of {}", all.len()),
        };
        let significant = gains.zip(corrected.by_ref()).filter(|&(_, p)| is_significant(p));
        let (higher, lower): (Vec<_>, Vec<_>) = significant.partition(|(gain, _)| gain.mean > 0.0);
        let range = [low, high].into_iter().dedup().map(|gain| interval(gain, 1, true));
        rows.push([
            claim.text.clone(),
            verdict,
            range.map(|gain| format!("{} {}", gain.text, gain.detail).trim_end().to_owned()).join(" to "),
            format!("{} / {} / {}", higher.len(), all.len() - higher.len() - lower.len(), lower.len()),
        ]);
    }
    let note = caption::seeds(summary)
        + " A verdict goes by the means. The last column counts the comparisons by a t-test paired by seed, at \
           p < 0.05 after Holm's correction over this table.";
    let header = ["claim", "here", "gain, %", "higher / unclear / lower"];
    (!rows.is_empty()).then(|| Table::new(header, 2, rows).captioned("Claims", note))
}
