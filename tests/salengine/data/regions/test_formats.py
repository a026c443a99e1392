import base64
import io
import json
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from salengine.data.regions import Region, Vocabulary, concept_masks, open_regions
from salengine.errors import Cancelled, UserError
from salengine.progress import Progress

HEIGHT, WIDTH = 40, 60
BLOCK = np.zeros((HEIGHT, WIDTH), bool)
BLOCK[5:30, 10:14] = True
CORNERS = [[10, 5], [14, 5], [14, 30], [10, 30]]


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, np.ndarray):
        Image.fromarray(content).save(path)
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content, ensure_ascii=False), "utf-8")
    return path


def photograph(path, seed=0):
    return save(path, np.random.default_rng(seed).integers(0, 255, (HEIGHT, WIDTH, 3), np.uint8))


@pytest.fixture
def images(tmp_path):
    for number in (1, 2):
        photograph(tmp_path / "images" / f"{number}.jpg", number)
    return tmp_path / "images"


def pixels(source, index=0):
    shape = source.stimulus(index).shape
    return dict(zip(*concept_masks(source.regions(index), shape, shape, Vocabulary.load()), strict=True))


def assert_only(source, concept, expected=BLOCK):
    found = pixels(source)
    assert list(found) == [concept]
    np.testing.assert_allclose(found[concept], expected, atol=1e-5)


def coco(*annotations, names=("1.jpg",), width=WIDTH, height=HEIGHT):
    return {
        "annotations": [{"image_id": 0, "category_id": 7} | each for each in annotations],
        "images": [{"id": n, "file_name": name, "width": width, "height": height} for n, name in enumerate(names)],
        "categories": [{"id": 7, "name": "dog"}],
    }


def labelme_xml(name="1.jpg", label="Dogs"):
    points = "".join(f"<pt><x>\n{x}\n</x><y>{y}</y></pt>" for x, y in CORNERS)
    return (
        f"<annotation><filename>{name}</filename>"
        f"<object><name>{label}</name><deleted>0</deleted><polygon>{points}</polygon></object>"
        f"<object><name>cat</name><deleted>\n1\n</deleted><polygon>{points}</polygon></object></annotation>"
    )


def labelme_json(**shape):
    return {"version": "5.5.0", "shapes": [{"label": "dog"} | shape], "imagePath": "..\\old\\1.jpg"}


@pytest.mark.parametrize(
    "annotation",
    [
        {"segmentation": [np.ravel(CORNERS).tolist()]},
        {"segmentation": np.ravel(CORNERS).tolist()},
        {"segmentation": [], "bbox": [10, 5, 4, 25]},
        {"segmentation": [[10, 5]], "bbox": [14, 30, -4, -25]},
        {"segmentation": {"size": [40, 60], "counts": [405, 25, 15, 25, 15, 25, 15, 25, 1850]}},
        {"bbox": [10, 5, 4, 25], "image_id": "0", "category_id": "7"},
    ],
)
def test_coco_instances(tmp_path, images, annotation):
    assert_only(open_regions(save(tmp_path / "a.json", coco(annotation)), images), "dog")


def test_coco_compressed_runs_as_pycocotools_writes_them(tmp_path, images):
    runs = {"size": [40, 60], "counts": "e<i0?00000oP1\\OeoN00000000000000000l;"}
    expected = BLOCK.copy()
    expected[20:25, 40:50] = True
    source = open_regions(save(tmp_path / "a.json", coco({"segmentation": runs, "score": 0.8})), images)
    assert_only(source, "dog", expected)
    assert source.regions(0)[0].model_labelled


def test_coco_panoptic(tmp_path, images):
    segments = [{"id": 1 + 2 * 256 + 3 * 65536, "category_id": 7}]
    path = save(tmp_path / "notes/panoptic_val.json", coco({"file_name": "1.png", "segments_info": segments}))
    with pytest.raises(UserError, match=r"1\.png is missing"):
        open_regions(path, images)
    save(tmp_path / "notes/panoptic_val/1.png", BLOCK[..., None] * np.array([1, 2, 3], np.uint8))
    assert_only(open_regions(path.parent, tmp_path), "dog")


def test_annotations_at_another_size_are_scaled(tmp_path, images):
    content = coco({"segmentation": [(np.ravel(CORNERS) * 3).tolist()]}, width=180, height=120)
    assert_only(open_regions(save(tmp_path / "a.json", content), images), "dog")


def test_annotations_in_another_orientation_are_not_stretched(tmp_path, images):
    path = save(tmp_path / "a.json", coco({"bbox": [1, 1, 5, 5]}, width=HEIGHT, height=WIDTH))
    with pytest.raises(UserError, match="1 annotated in another orientation"):
        open_regions(path, images)


def test_missing_and_broken_images_are_counted_and_have_no_index(tmp_path, images):
    (images / "0.jpg").write_bytes((images / "1.jpg").read_bytes()[:-500])
    (images / "empty.jpg").touch()
    content = coco({"bbox": [1, 1, 5, 5]}, names=("2.jpg", "gone.jpg", "0.jpg", "empty.jpg", "1.jpg"))
    source = open_regions(save(tmp_path / "a.json", content), images)
    assert (len(source), source.skipped.missing, source.skipped.broken) == (2, 1, 2)
    assert "gone.jpg" in str(source.skipped)
    assert [(stimulus.name, len(regions)) for stimulus, regions in source] == [("1.jpg", 0), ("2.jpg", 1)]
    assert list(source.read(1)) == list(source)[1:]
    assert source.stimuli[-1].name == "2.jpg"


def test_fingerprint_follows_content(tmp_path, images):
    def fingerprint(x):
        return open_regions(save(tmp_path / "a.json", coco({"bbox": [x, 1, 5, 5]})), images).fingerprint

    first = fingerprint(1)
    assert fingerprint(1) == first != fingerprint(2)
    photograph(images / "1.jpg", seed=9)
    assert fingerprint(1) != first


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it(tmp_path, images, encoding):
    photograph(images / "Cafe\u0301.JPG")
    content = coco({"bbox": [10, 5, 4, 25]}, names=("C:\\photos\\café.png",))
    (tmp_path / "a.json").write_text(json.dumps(content, ensure_ascii=False), encoding)
    assert_only(open_regions(tmp_path / "a.json", images), "dog")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", json.dumps(coco({"bbox": [1, 1, 5, 5]}))[:-9], "not valid COCO JSON"),
        ("a.json", coco({"bbox": [1, 1, 5, 5], "category_id": 8}), "category 8"),
        ("a.json", coco({"bbox": [1, 1, "nan", 5]}), "not a finite number"),
        ("a.json", coco({"segmentation": {"size": [40, 60], "counts": [5, 5]}}), "run lengths"),
        ("a.json", coco(), "no labelled regions"),
        ("a.json", coco({"bbox": [1, 1, 5, 5]}, names=("9.jpg",)), r"1 missing \(such as 9.jpg"),
        ("a.json", {"hello": 1}, "known format"),
        ("a.json", "", "not valid JSON"),
        ("a.json", [{"image_id": 1, "objects": [{"names": ["dog"]}]}], "has no 'x'"),
        ("1.json", labelme_json(points=CORNERS, shape_type="blob"), "unknown shape type"),
        ("1.xml", labelme_xml()[:-5], "not valid"),
        ("a.csv", "x,y", "known format"),
    ],
)
def test_bad_files_name_their_fault(tmp_path, images, name, content, message):
    with pytest.raises(UserError, match=message):
        open_regions(save(tmp_path / name, content), images)


def test_a_name_that_fits_two_images_is_refused(tmp_path):
    photograph(tmp_path / "images/a/1.jpg", 1)
    photograph(tmp_path / "images/b/1.jpg", 2)
    with pytest.raises(UserError, match=r"both a/1\.jpg and b/1\.jpg"):
        open_regions(save(tmp_path / "1.xml", labelme_xml()), tmp_path / "images")


def test_annotations_of_an_absent_namesake_are_not_applied(tmp_path):
    photograph(tmp_path / "images/a/1.jpg")
    save(tmp_path / "notes/a/1.xml", labelme_xml())
    save(tmp_path / "notes/b/1.xml", labelme_xml(label="horse"))
    source = open_regions(tmp_path / "notes", tmp_path / "images")
    assert_only(source, "dog")
    assert source.skipped.missing == 1


@pytest.mark.parametrize(("file", "stated"), [("1.xml", "1.jpg"), ("1.xml", "2.jpg"), ("other.xml", "1.jpg")])
def test_labelme_xml(tmp_path, images, file, stated):
    source = open_regions(save(tmp_path / "notes" / file, labelme_xml(stated)).parent, images)
    assert_only(source, "dog")
    assert source.stimulus(0).name == "1.jpg"


def test_labelme_json_shapes(images):
    def read(**shape):
        return open_regions(save(images / "1.json", labelme_json(**shape)).parent, images)

    png = io.BytesIO()
    Image.fromarray(np.ones((25, 4), np.uint8)).save(png, "PNG")
    assert_only(read(points=CORNERS), "dog")
    assert_only(read(points=[[14, 30], [10, 5]], shape_type="rectangle"), "dog")
    assert_only(
        read(points=[[10, 5], [13, 29]], shape_type="mask", mask=base64.b64encode(png.getvalue()).decode()), "dog"
    )
    for kind, area in (("circle", np.pi * 100), ("line", 100 + np.pi * 25)):
        assert pixels(read(points=[[30, 20], [36, 28]], shape_type=kind))["dog"].sum() == pytest.approx(area, 0.01)


def test_visual_genome_joins_its_files_in_any_order(tmp_path):
    (photograph(tmp_path / "images/VG_100K/1.jpg").parent / "2.jpg").touch()
    photograph(tmp_path / "images/VG_100K_2/2.jpg")
    box = {"x": 20, "y": 10, "w": 8, "h": 50}
    save(tmp_path / "vg/image_data.json", [{"image_id": 1, "width": 120, "height": 80}])
    objects = [{"image_id": 1, "objects": [box | {"names": ["dogs"]}]}, {"image_id": 2, "objects": []}]
    save(tmp_path / "vg/objects.json", objects)
    described = box | {"names": ["dogs"], "attributes": ["Orange ", "running"]}
    attributes = [{"attributes": [box | {"names": ["orange"]}], "image_id": 2}, {"attributes": [described], "id": 1}]
    save(tmp_path / "vg/attributes.json", attributes)
    source = open_regions(tmp_path / "vg", tmp_path / "images")
    assert [stimulus.name for stimulus in source.stimuli] == ["VG_100K/1.jpg", "VG_100K_2/2.jpg"]
    assert source.regions(0) == tuple(Region(label, (10, 5, 14, 30)) for label in ("dogs", "orange color", "running"))
    assert list(pixels(source, 1)) == ["orange"]


def test_memory_does_not_grow_with_the_annotations(tmp_path, images):
    def peak(count):
        things = [{"x": 1, "y": 1, "w": 5, "h": 5, "names": ["dog"]}] * 3
        path = save(tmp_path / "objects.json", [{"image_id": n, "objects": things} for n in range(1, count)])
        tracemalloc.start()
        try:
            assert len(list(open_regions(path, images))) == 2
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(4000) < 1.3 * peak(1000)


def test_opening_can_be_cancelled(tmp_path, images):
    progress = Progress()
    progress.show = lambda stage, *_: progress.cancel() if stage.startswith("Reading") else None
    with pytest.raises(Cancelled):
        open_regions(save(tmp_path / "a.json", coco({"bbox": [1, 1, 5, 5]})), images, progress)


@pytest.mark.parametrize("name", ["hot_dog/1.png", "1/hot_dog.png", "1_hot_dog.png", "hot_dog/1.jpg"])
def test_mask_layouts(tmp_path, images, name):
    save(tmp_path / "masks" / name, BLOCK.astype(np.uint8) * 255)
    assert_only(open_regions(tmp_path / "masks", tmp_path), "hot dog")


@pytest.mark.parametrize(
    "mask",
    [
        BLOCK,
        BLOCK.astype(np.uint8),
        BLOCK * np.where(np.arange(WIDTH) < 12, 1, 255).astype(np.uint8),
        np.where(BLOCK, 255, np.arange(WIDTH)).astype(np.uint8),
        BLOCK * (np.arange(WIDTH, dtype=np.uint16) + 1),
        BLOCK[..., None] * np.array([128, 0, 0], np.uint8),
        BLOCK[..., None] * np.array([0, 0, 0, 120], np.uint8),
        np.kron(BLOCK, np.ones((2, 2), bool)),
    ],
)
def test_mask_values(tmp_path, images, mask):
    assert_only(open_regions(save(tmp_path / "masks/dog/1.png", mask).parents[1], images), "dog")


def test_one_folder_of_masks_is_one_concept(tmp_path, images):
    assert_only(open_regions(save(tmp_path / "dogs/1.png", BLOCK).parent, images), "dog")


@pytest.mark.parametrize("names", ["background\ncat\ndog\n", "__ignore__\n_background_\ncat\ndog", "2: dog\n1: cat"])
def test_class_maps(tmp_path, images, names):
    folder = save(tmp_path / "masks/1.png", BLOCK.astype(np.uint8) * 2).parent
    with pytest.raises(UserError, match=r"labels\.txt"):
        open_regions(folder, images)
    save(folder / "labels.txt", names)
    assert_only(open_regions(folder, images), "dog")


@pytest.mark.parametrize(("name", "count", "regions"), [("coco", 128, 900), ("object_naming", 100, 2829)])
def test_real_annotations_are_all_in_the_vocabulary(shared, name, count, regions):
    source = open_regions(shared / name, shared / name / "images")
    labels = [region.label for _, found in source for region in found]
    vocabulary = Vocabulary.load()
    assert (len(source), len(labels), source.skipped.total) == (count, regions, 0)
    assert set(map(vocabulary.concept, labels)) <= set(vocabulary.concepts)
