from dataclasses import replace

import numpy as np
import pytest
from reporting import made_up_comparison

from salengine.data.dataset import Dataset
from salengine.data.fixations import Fixations
from salengine.report.compared import Compared, selection_of


def gaze(x=(1.0, 2.0), viewers=("a", "b"), groups=("calm", "keen")):
    return Fixations(
        np.array(x), np.ones(2), np.array(viewers), np.full(2, np.nan), {"group": np.array(groups, object)}
    )


DATA = Dataset("data", (), {"one.png": gaze(), "two.png": gaze((3.0, 4.0))})


def kept():
    return Compared.from_json(Compared(made_up_comparison(), selection=selection_of(DATA)).as_json())


@pytest.mark.parametrize(
    "changed", [gaze(x=(1.0, 2.5)), gaze(viewers=("a", "a")), gaze(groups=("keen", "calm")), gaze()[:1]]
)
def test_other_gaze_or_groups_outdate_a_comparison(changed):
    assert kept().outdated(replace(DATA, fixations={**DATA.fixations, "one.png": changed}))


def test_other_tags_outdate_a_comparison():
    assert kept().outdated(replace(DATA, tags={"one.png": ("pleasant",)}))


def test_renamed_and_reordered_images_do_not():
    assert not kept().outdated(replace(DATA, fixations={"b.png": gaze((3.0, 4.0)), "c.png": gaze()}))
