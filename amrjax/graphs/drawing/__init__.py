"""Pictures of graphs, as SVG and as HTML. They need no system program and no network."""
