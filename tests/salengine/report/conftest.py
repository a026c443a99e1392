from dataclasses import replace

import pytest
from reporting import AWKWARD, IMAGES, made_up_comparison, write_experiment

from salengine.data.areas import Area
from salengine.data.opening import open_dataset
from salengine.evaluation.scoring import evaluate
from salengine.models.catalogue import load_model
from salengine.report.composing import Composer
from salengine.report.findings import Findings
from salengine.report.outline import SECTIONS, Outline


@pytest.fixture(scope="session")
def composer(tmp_path_factory):
    """Of two models, eight conditions and some areas, all awkwardly named."""
    data, *names = write_experiment(tmp_path_factory.mktemp("awkward"))
    areas = tuple(Area(name, "rectangle", ((5, 5), (30 + 9 * n, 40))) for n, name in enumerate(AWKWARD))
    dataset, models = open_dataset(data), {name: load_model(name) for name in names}
    conditions = [*AWKWARD, "a very long name of a condition " * 5, "/home/someone/models/tuned"]
    comparison = made_up_comparison(conditions, [*AWKWARD, "w" * 90, *(f"thing {n}" for n in range(20))])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SALSTUDIO_HOME", str(data.parent / "home"))
        evaluation = evaluate(dataset, models)
    return Composer(Findings(replace(dataset, areas={IMAGES[0]: areas}), models, evaluation, comparison))


@pytest.fixture
def document(composer):
    outline = Outline(tuple(SECTIONS), examples=2)
    return composer.report(outline).edited(outline)
