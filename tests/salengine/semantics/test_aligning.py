import json
import math
import shutil
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from salengine.data.images import Stimulus
from salengine.data.regions import Region, Vocabulary, concept_masks, open_regions
from salengine.errors import Cancelled, UserError
from salengine.models import maps
from salengine.models.catalogue import load_model
from salengine.models.running import predict
from salengine.progress import SILENT
from salengine.semantics.aligning import align
from salengine.semantics.alignment import Concept, alignment_of
from salengine.semantics.labelling import labelled_regions
from salengine.semantics.patches import example_regions, strongest_patches
from salengine.semantics.weight_formulas import paper_weights, weight_column
from salengine.semantics.weights import semantic_weights


def test_the_sought_shape_has_the_top_weight_and_the_avoided_one_the_bottom(world):
    concepts = semantic_weights(load_model(world.aligned)).concepts
    assert (concepts["disc"].weight, concepts["square"].weight) == (1, -1)
    assert (next(iter(concepts)), list(concepts)[-1]) == ("disc", "square")
    for one in concepts.values():
        assert one.images == 30
        assert one.effect_interval[0] < one.effect < one.effect_interval[1]


def test_alignment_is_a_literal_reading_of_the_equations(world):
    model, source = load_model(world.aligned), open_regions(world.masks, world.data)
    alignment, prior, images = alignment_of(model), model.readout(), []
    for stimulus, regions in source:
        prediction = predict(model, stimulus)
        parts, content = model.parts_of(prediction), prior.content(prediction.map)
        names, masks = concept_masks(regions, stimulus.shape, content.shape, Vocabulary.load())
        coarse = [maps.resize(mask, parts.activations.shape[:2]) for mask in masks]
        images.append(
            (parts.activations, dict(zip(names, coarse, strict=True)), dict(zip(names, masks, strict=True)), content)
        )
    for j in range(0, len(model.trained.bases), 5):
        threshold = np.percentile([alpha[..., j] for alpha, *_ in images], 80)
        assert alignment.thresholds[j] == pytest.approx(threshold, rel=1e-2)
        for name, p in alignment.index.items():
            on = [(alpha[..., j] > threshold, coarse[name]) for alpha, coarse, *_ in images]
            iou = np.mean([np.minimum(active, mask).sum() / np.maximum(active, mask).sum() for active, mask in on])
            assert alignment.overlap[p, j] == pytest.approx(iou, abs=1e-3)
    for name, measured in semantic_weights(model).concepts.items():
        effect = np.mean([np.average(content, weights=masks[name]) - content.mean() for *_, masks, content in images])
        assert measured.effect == pytest.approx(effect / math.log(2), abs=1e-3)


def test_equation_5_counts_each_basiss_top_five_and_scales_the_signs_apart():
    # The first basis does not count concept 5, and the second does not count concept 0.
    overlap = np.array([[0.6, 0.01], [0.5, 0.1], [0.4, 0.1], [0.3, 0.5], [0.2, 0.6], [0.1, 0.1]])
    # By hand: 1.2, 0.9, 0.7, 0.1, -0.2 and -0.1.
    expected = [1, 0.75, 7 / 12, 1 / 12, -1, -0.5]
    np.testing.assert_allclose(paper_weights(overlap, np.array([2.0, -1.0])), expected)


def test_a_rare_concept_is_shrunk_and_counts_less_in_its_category():
    concepts = [Concept("dog", "animal", 18, 0), Concept("yak", "animal", 2, 0), Concept("sky", "sky", 8, 0)]
    concepts.append(Concept("face", "social", 38, 0))
    column = weight_column(concepts, np.array([1.0, 3.0, -2.0, 2.0]))
    np.testing.assert_allclose(column[:4], [0.9 / 1.9, 1.5 / 1.9, -1, 1])
    np.testing.assert_allclose(column[np.isfinite(column)][4:], [1, 1.2 / 2, -1])


def test_a_small_part_of_a_shape_weighs_as_much_as_the_shape_where_the_papers_weight_does_not(world, tmp_path):
    def label(stimulus, _):
        boxes = world.boxes[stimulus.name]
        x0, y0, *_ = boxes["disc"]
        return [
            *(Region(name, box) for name, box in boxes.items()),
            Region("dot", (x0 + 17, y0 + 17, x0 + 25, y0 + 25)),
        ]

    align(load_model(world.model), labelled_regions(world.dataset().stimuli, label, 1, SILENT), tmp_path / "m")
    dot = semantic_weights(load_model(tmp_path / "m")).concepts["dot"]
    assert dot.weight > 0.9
    assert dot.paper_weight < 0.3


def test_aligning_needs_no_annotations_and_then_weighs_any_phrase(world, cli, tmp_path):
    (tmp_path / "few").mkdir()
    for stimulus in world.dataset().stimuli[:3]:
        shutil.copy(stimulus.path, tmp_path / "few")
    assert cli("align", world.model, "--images", tmp_path / "few", "--out", tmp_path / "m")[0] == 0
    concepts = json.loads(cli("weights", tmp_path / "m", "--of", "red circle", "blue square", "--json")[1])["concepts"]
    assert concepts["red"]["weight"] > 0.5 > 0 > concepts["blue"]["weight"]
    assert concepts["red"]["model_labelled"] == 3
    assert concepts["red circle"]["effect"] > concepts["blue square"]["effect"]
    assert "zebra" not in concepts
    code, _, error = cli("weights", world.aligned, "--of", "red circle")
    assert code == 2
    assert "--label concepts" in error


def test_long_pages_can_be_aligned_on(world, tmp_path):
    pages = {}
    for first in range(3):
        scenes = world.dataset().stimuli[first : first + 5]
        Image.fromarray(np.vstack([scene.pixels() for scene in scenes])[:-37]).resize((800, 2852)).save(
            tmp_path / f"{first}.png"
        )
        boxes = [np.add(world.boxes[scene.name]["disc"], (0, 150 * n) * 2) * 4 for n, scene in enumerate(scenes[:4])]
        pages[Stimulus.open(tmp_path / f"{first}.png")] = [Region("disc", tuple(box.tolist())) for box in boxes]
    align(load_model(world.model), labelled_regions(pages, lambda page, _: pages[page], 1, SILENT), tmp_path / "m")
    assert semantic_weights(load_model(tmp_path / "m")).concepts["disc"].effect > 0.5


def test_a_stopped_alignment_resumes_to_the_same_result(world, tmp_path, stop_at):
    model, source = load_model(world.model), open_regions(world.masks, world.data)
    with pytest.raises(Cancelled):
        align(model, source, tmp_path / "m", progress=stop_at("Aligning", 11))
    assert not (tmp_path / "m").exists()
    resumed = align(model, source, tmp_path / "m", progress=(progress := stop_at()))
    assert progress.steps[0] == ("Aligning", 12)
    whole = alignment_of(load_model(world.aligned))
    assert resumed.concepts == whole.concepts
    for measure in ("weight", "effect"):
        np.testing.assert_allclose(resumed.intervals[measure], whole.intervals[measure], atol=1e-5)


def test_memory_does_not_grow_with_the_images(world, tmp_path, monkeypatch):
    monkeypatch.setattr("salengine.semantics.aligning._THRESHOLD_CELLS", 2000)
    model, source, peaks = load_model(world.model), open_regions(world.masks, world.data), []
    regions = {source.stimulus(index): source.regions(index) for index in range(len(source))}
    for repeats in (2, 2, 8):
        repeated = labelled_regions(list(regions) * repeats, lambda stimulus, _: regions[stimulus], repeats, SILENT)
        tracemalloc.start()
        assert align(model, repeated, tmp_path / "m").images == 30 * repeats
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.25 * peaks[1]


def test_the_commands_align_and_list_weights(world, cli, tmp_path):
    arguments = "--regions", world.masks, "--images", world.data, "--out", tmp_path / "m"
    assert cli("align", world.model, *arguments, "--label", "colours")[0] == 0
    code, out, error = cli("weights", tmp_path / "m", "--json")
    result = json.loads(out)
    assert code == 0
    assert result["held_back"]["rarity"] == 2
    assert "held back" in error
    assert "rarity" not in result["concepts"]
    assert {"weight", "effect", "category", "images"} <= result["concepts"]["disc"].keys()
    assert (result["concepts"]["red"]["model_labelled"], result["concepts"]["disc"]["model_labelled"]) == (30, 0)
    assert result["concepts"]["red"]["effect"] > 1 > result["concepts"]["blue"]["effect"]
    assert {"color", "other"} <= result["categories"].keys()
    assert str(world.data).encode() not in b"".join(path.read_bytes() for path in (tmp_path / "m").iterdir())


def test_mistakes_are_named(world, cli, tmp_path):
    arguments = "--regions", world.masks, "--images", world.data, "--out"
    assert "not aligned" in cli("weights", world.model)[2]
    assert "no bases" in cli("align", "centerbias", *arguments, tmp_path / "m")[2]
    assert "holds another model" in cli("align", "default", *arguments, world.model)[2]
    folder = shutil.copytree(world.aligned, tmp_path / "copy")
    (folder / "alignment.safetensors").write_bytes(b"junk")
    assert "damaged" in cli("weights", folder)[2]
    shutil.copy(load_model("default").folder / "alignment.safetensors", folder)
    with pytest.raises(UserError, match="another model"):
        alignment_of(load_model(folder))


def test_a_concepts_examples_and_patches_show_it(world):
    model = load_model(world.aligned)
    alignment = alignment_of(model)
    patches = strongest_patches(model, alignment.bases_of("disc"), world.dataset().stimuli)
    for patch in (*patches, *example_regions(alignment, "disc")):
        pixels = patch.pixels(40)
        assert pixels[len(pixels) // 2, len(pixels) // 2].tolist() == [0xD0, 0x30, 0x20]
    assert len(patches) == len(example_regions(alignment, "disc")) == 8
