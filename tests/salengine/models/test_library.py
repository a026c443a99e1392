import shutil

import pytest

from salengine.errors import UserError
from salengine.models import library
from salengine.models.catalogue import load_model
from salengine.models.factorized.folder import retitle
from salengine.settings import resource


@pytest.mark.parametrize("remove", [lambda model: library.remove_model(model.name), lambda m: shutil.rmtree(m.folder)])
def test_a_removed_models_name_never_passes_to_another(world, tmp_path, remove):
    first = library.import_model(world.model)
    remove(first)
    retitle(namesake := shutil.copytree(resource("models") / "default", tmp_path / "other"), first.card.title)
    second = library.import_model(namesake)
    assert second.name != first.name and second.card.title == first.card.title
    assert library.new_folder(first.card.title).name not in (first.name, second.name)
    with pytest.raises(UserError, match="no model named"):
        load_model(first.name)
    assert library.import_model(world.model).name == first.name
