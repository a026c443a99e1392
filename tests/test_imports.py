import graphlib

import grimp
import pytest


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and for typing count too."""
    graph = grimp.build_graph("salengine", "salstudio", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "salstudio.state.session" in imports["salstudio.window"]
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        pytest.fail("Import circle: " + " is imported by ".join(error.args[1]))
