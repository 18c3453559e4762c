//! The cells of a plan before any is computed.

use itertools::Itertools;
use selfstab_base::{Bytes, Error, Fail};
use selfstab_report::page::{Cell, Grid, Page, counted};
use selfstab_report::{Format, json};
use serde_json::json;

use super::plan::Plan;

impl Plan {
    /// Lists the cells in `format`, each with its engine and memory, and whether it is still to do.
    pub fn preview(&self, format: Format) -> Result<String, Error> {
        let budget = self.options.budget();
        let params = self.cells.iter().flat_map(|cell| cell.heading.numbers());
        let params: Vec<&str> = params.map(|(name, _)| name).unique().collect();
        let has_graphs = self.cells.iter().any(|cell| cell.heading.network.is_some());
        let names = has_graphs.then_some("graph").into_iter().chain(params.iter().copied());
        let shows_fairness = self.sweep.fairnesses.len() > 1;
        let names = names.chain(["demon"]).chain(shows_fairness.then_some("fairness"));
        let mut grid = Grid::new(names.chain(["status", "engine", "memory"]));
        let (mut documents, mut pending) = (Vec::new(), 0);
        for (index, (cell, state)) in self.cells.iter().zip(&self.states).enumerate() {
            budget.progress("estimating", index as u64, Some(self.cells.len() as u64))?;
            let estimate =
                cell.estimate(&budget).map_err(|error| error.at(cell.heading.label()))?;
            let status = match &estimate {
                None if cell.is_skipped(&budget) => "skipped",
                _ if state.is_finished() => "finished",
                _ => "pending",
            };
            pending += usize::from(status == "pending");
            let engine = estimate.as_ref().map(|estimate| estimate.engine);
            let memory = estimate.and_then(|estimate| estimate.explicit_memory);
            let shown: Cell = match format {
                Format::Csv => memory.into(),
                _ => memory.map(|bytes| Bytes(bytes).to_string()).into(),
            };
            let (own, demon) =
                (cell.heading.numbers().collect_vec(), cell.heading.model.demon.name());
            let graph = cell.heading.network.as_ref().map(|network| network.graph_name.as_str());
            let values = params
                .iter()
                .map(|name| own.iter().find(|param| param.0 == *name).map(|param| param.1).into());
            let values = graph.map(Cell::from).into_iter().chain(values);
            let fairness = cell.heading.model.notion.fairness.name();
            let values =
                values.chain([demon.into()]).chain(shows_fairness.then(|| fairness.into()));
            grid.push(values.chain([status.into(), engine.into(), shown]));
            let mut document = json!({
                "params": serde_json::Value::from_iter(own.iter().cloned()),
                "demon": demon,
                "fairness": fairness,
                "status": status,
                "engine": engine,
                "memory": memory.map(|bytes| bytes.to_string()),
            });
            graph.into_iter().for_each(|name| document["graph_name"] = name.into());
            documents.push(document);
        }
        let (algorithm, measure) = (self.algorithm.name(), self.ask.measure().name());
        if format == Format::Json {
            let document = json!({ "algorithm": algorithm, "measure": measure, "rows": documents });
            return Ok(json::write(&document));
        }
        let cells = counted(self.cells.len(), "cell");
        let page = Page::default()
            .line(format!("{algorithm}, {measure}: {cells}, {pending} to compute"))
            .grid(grid)
            .line("Memory is what the explicit engine would reserve for a cell's largest instance.")
            .line("The other engines take memory as they go, up to the limit.");
        Ok(page.render(format))
    }
}
