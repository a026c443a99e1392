"""One module for each kind of section. Each gives blocks for some `Findings`, and none if it has nothing to show."""
