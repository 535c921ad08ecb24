//! Checks the parts of a spec that speak of its results.

use anyhow::Result;
use itertools::Itertools;
use strum::VariantArray;
use tne_context::suggest;
use tne_pipeline::Metric;
use tne_pipeline::recipe::catalogue::{method_names, setting_names, topic_names};
use tne_pipeline::settings::{number, text};

use super::Plan;
use crate::Filter;
use crate::spec::PlotSpec;

/// Every column that tables, plots, claims and expected values name must be one that can exist.
/// A value needn't occur in this run, so that `--set` can run a part of a spec.
pub(super) fn references(plan: &Plan) -> Result<()> {
    let spec = &plan.spec;
    if plan.trials.is_empty() {
        return Err(spec
            .origin
            .error(&["methods"], "every run is excluded, or has a task that doesn't suit its method"));
    }
    let in_cells = plan.trials.iter().flat_map(|trial| trial.cell.keys()).map(String::as_str);
    let known =
        in_cells.chain(["metric", "operator", "train_ratio"]).chain(setting_names()).unique().collect_vec();
    let methods = plan
        .trials
        .iter()
        .filter_map(|trial| trial.cell["method"].as_str())
        .chain(method_names())
        .unique()
        .collect_vec();
    let metrics = Metric::VARIANTS.iter().map(<&str>::from).collect_vec();
    let topics = topic_names().collect_vec();
    let column = |path: &[&str], name: &String| match known.contains(&name.as_str()) {
        true => Ok(()),
        false => Err(spec
            .origin
            .error(path, format!("unknown column `{name}`; {}", suggest(name, known.iter().copied())))),
    };
    let filter = |path: &[&str], filter: &Filter| {
        for (column, valid) in [("metric", &metrics), ("topics", &topics), ("method", &methods)] {
            if let Some(value) =
                filter.values(column).iter().map(text).find(|value| !valid.contains(&value.as_str()))
            {
                return Err(spec.origin.error(
                    path,
                    format!("unknown {column} `{value}`; {}", suggest(&value, valid.iter().copied())),
                ));
            }
        }
        filter.keys().try_for_each(|name| column(path, name))
    };
    spec.baseline.iter().try_for_each(|baseline| filter(&["baseline"], baseline))?;
    for (index, table) in spec.tables.iter().enumerate() {
        let path = ["tables", &index.to_string()];
        table.filters.iter().try_for_each(|own| filter(&path, own))?;
        table.blocks.iter().chain(&table.columns).try_for_each(|name| column(&path, name))?;
    }
    for (index, plot) in spec.plots.iter().enumerate() {
        let path = ["plots", &index.to_string()];
        filter(&path, &plot.filter)?;
        let x = plot.x.iter().filter(|x| *x != PlotSpec::SECONDS);
        plot.panels.iter().chain(x).try_for_each(|name| column(&path, name))?;
    }
    for (index, claim) in spec.claims.iter().enumerate() {
        [&claim.filter, &claim.better, &claim.than]
            .into_iter()
            .try_for_each(|part| filter(&["claims", &index.to_string()], part))?;
    }
    let Some(expected) = &spec.expected else { return Ok(()) };
    let Some((_, keys)) = expected.columns.split_last().filter(|(last, _)| *last == "value") else {
        return Err(spec.origin.error(&["expected", "columns"], "the last column must be `value`"));
    };
    keys.iter().try_for_each(|name| column(&["expected", "columns"], name))?;
    tne_numeric::check::within("tolerance", expected.tolerance, 0.0..=1.0)
        .map_err(|error| spec.origin.error(&["expected", "tolerance"], error))?;
    match expected
        .rows
        .iter()
        .position(|row| row.len() != keys.len() + 1 || !number(&row[keys.len()]).is_some_and(f64::is_finite))
    {
        Some(row) => Err(spec.origin.error(
            &["expected", "rows", &row.to_string()],
            "a row needs a value for each column, the last a number",
        )),
        None => Ok(()),
    }
}
