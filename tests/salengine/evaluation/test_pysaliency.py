from dataclasses import replace

import numpy as np
import pytest

from salengine.data.opening import open_dataset
from salengine.errors import UserError
from salengine.evaluation.gains import Densities
from salengine.evaluation.scoring import evaluate
from salengine.evaluation.submission import export_maps
from salengine.evaluation.to_pysaliency import convert_dataset, convert_model
from salengine.evaluation.verifying import verify
from salengine.models import from_pysaliency
from salengine.models.catalogue import has_pysaliency, load_model
from salengine.models.from_pysaliency import FromPysaliency, import_pysaliency

pytestmark = pytest.mark.skipif(not has_pysaliency(), reason="needs the pysaliency extra")


def differences(verification):
    return {check.metric: check.largest_difference for check in verification.checks}


@pytest.mark.parametrize(("kind", "count"), [("good", 13), ("truth", 7), ("centerbias", 7)])
def test_every_metric_agrees(evaluation, names, kind, count):
    found = differences(verify(Densities(evaluation), names.get(kind, kind), 4))
    assert len(found) == count and max(found.values()) < 1e-4


def test_every_metric_agrees_on_real_data(shared):
    whole = open_dataset(shared / "mit1003")
    covered = [s for s in whole.stimuli if (shared / "mit1003" / "deepgaze_iie" / f"{s.path.stem}.npy").exists()][::20]
    dataset = replace(whole, stimuli=tuple(covered), fixations={s.name: whole.fixations[s.name] for s in covered})
    evaluation = evaluate(dataset, ["rare", f"maps:{shared / 'mit1003' / 'deepgaze_iie'}"])
    for model in evaluation.models:
        assert max(differences(verify(Densities(evaluation), model, 2)).values()) < 1e-4


def test_a_wrong_score_is_caught(evaluation, names):
    result = evaluation.models[names["truth"]]
    wrong = replace(
        result, per_image={name: row | {"nss": row["nss"] + 0.001} for name, row in result.per_image.items()}
    )
    found = verify(Densities(evaluation.with_models({names["truth"]: wrong})), names["truth"], 2)
    assert [check.metric for check in found.checks if not check.agrees] == ["NSS"]


def test_our_model_and_data_in_pysaliency_and_back(evaluation, dataset, names):
    stimuli, fixations = convert_dataset(dataset)
    converted = convert_model(load_model(names["truth"]), dataset, stimuli)
    assert len(stimuli) == 16 and len(fixations) == 16 * 48 and len(set(fixations.subjects)) == 4
    back = evaluate(dataset, {"back": FromPysaliency(converted)}, earlier=evaluation).models["back"]
    assert back.means() == pytest.approx(evaluation.models[names["truth"]].means(), abs=1e-5)


def test_a_saliency_map_model_by_name_is_calibrated(cli, spots):
    code, out, err = cli(
        "evaluate", spots, "--model", "pysaliency:pysaliency.saliency_map_models:GaussianSaliencyMapModel"
    )
    assert code == 0 and "cross-validated" in err and "Gaussian" in out
    assert cli("evaluate", spots, "--model", "pysaliency:nowhere:Model")[0] == 2
    with pytest.raises(UserError, match="no model named"):
        load_model("pysaliency:pysaliency:UniformModel")


def test_pysaliency_reads_our_export_and_we_read_its(dataset, names, spots, tmp_path):
    library, model = import_pysaliency(), load_model(names["truth"])
    stimuli, _ = convert_dataset(dataset)
    truth = np.load(spots.parent / "truth" / "spots05.npy")
    export_maps(model, dataset, dataset.stimuli, tmp_path / "ours.hdf5")
    export_maps(model, dataset, dataset.stimuli, tmp_path / "ours.zip")
    theirs = library.HDF5Model(stimuli, str(tmp_path / "ours.hdf5"))
    for read in (theirs, library.precomputed_models.ModelFromArchive(stimuli, str(tmp_path / "ours.zip"))):
        np.testing.assert_allclose(read.log_density(stimuli[5]), truth, atol=1e-4)
    library.export_model_to_hdf5(theirs, stimuli, str(tmp_path / "theirs.hdf5"))
    np.testing.assert_allclose(
        load_model(f"maps:{tmp_path / 'theirs.hdf5'}").prepare(dataset.stimuli[5]), truth, atol=1e-4
    )


def test_the_command(cli, spots, monkeypatch):
    code, out, err = cli("verify", spots, "--model", "rare", "--split", "test")
    assert code == 0 and "raw sAUC" in out and "agrees within" in out
    monkeypatch.setattr(from_pysaliency, "has_pysaliency", lambda: False)
    code, _, err = cli("verify", spots, "--model", "rare")
    assert code == 2 and "C compiler" in err
