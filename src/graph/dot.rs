//! The graph as Graphviz text.

use std::collections::BTreeSet;

use super::Graph;

impl Graph<'_> {
    /// Passes are boxes and resources ellipses. Passes that nothing reads are dashed.
    pub fn dot(&self) -> String {
        let runs = self.schedule(|_| false).runs;
        let mut lines = Vec::new();
        let mut used = BTreeSet::new();
        for (index, pass) in self.passes.iter().enumerate() {
            let style = if runs[index] { "solid" } else { "dashed" };
            lines.push(format!("p{index} [shape=box, style={style}, label={:?}];", pass.label));
            lines.extend(BTreeSet::from_iter(&pass.access.reads).iter().map(|id| format!("r{id} -> p{index};")));
            lines.extend(BTreeSet::from_iter(&pass.access.writes).iter().map(|id| format!("p{index} -> r{id};")));
            used.extend(pass.access.all());
        }
        lines.extend(used.iter().map(|&id| format!("r{id} [label={:?}];", self.resources[id].label)));
        format!("digraph frame {{\n  rankdir=LR;\n  {}\n}}\n", lines.join("\n  "))
    }
}
