//! The default recipe, as settings of the other methods. `experiments/recipe-ablation.toml` tests
//! each of its parts.

use crate::settings::Settings;

/// The default recipe's settings beneath the `given` ones.
pub(super) fn expand(given: &Settings) -> Settings {
    let mut settings = toml::toml! {
        dim = 256
        window = 0
        propagate = 3
        row_length = 1.0
        length_gain = 2.0
        degree_weight = 0.2
    };
    settings.extend(given.clone());
    settings.insert("method".into(), "netmf".into());
    settings
}
