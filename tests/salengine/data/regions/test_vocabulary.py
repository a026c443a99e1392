import pytest

from salengine.data.regions import CATEGORIES, Vocabulary
from salengine.errors import UserError


@pytest.mark.parametrize(
    ("concept", "labels"),
    [
        ("traffic light", ["trafficlight", " Traffic_Lights ", "traffic-signal", "the traffic light."]),
        ("person", ["people", "Persons", "person 2", "pedestrians"]),
        ("woman", ["women", "ladies"]),
        ("glass", ["glass"]),
        ("glasses", ["glasses", "spectacles"]),
        ("wine glass", ["wineglasses"]),
        ("bus", ["buses", "bus"]),
        ("leaf", ["leaves"]),
        ("glove", ["gloves"]),
        ("scissors", ["scissor"]),
        ("sky", ["skies", "sky-other-merged"]),
        ("gizmo", ["Gizmos", "a gizmo"]),
        ("aoi 2", ["AOI_2"]),
        ("brass", ["brass"]),
        ("straße", ["Straße"]),
        ("", ["", " ? "]),
    ],
)
def test_labels_merge(concept, labels):
    assert set(map(Vocabulary.load().concept, labels)) == {concept}


def test_shipped_concepts():
    vocabulary = Vocabulary.load()
    assert all(vocabulary.concept(name) == name for name in vocabulary.concepts)
    assert set(map(vocabulary.category, vocabulary.concepts)) == set(CATEGORIES)
    expected = dict.fromkeys(["face", "eye", "nose", "mouth", "person"], "social") | {"text": "text", "sign": "text"}
    expected |= {"road": "ground", "ground": "ground", "water": "ground", "sky": "sky", "tree": "scene"}
    assert {vocabulary.concept(name): vocabulary.category(name) for name in expected} == expected
    assert [vocabulary.category(name) for name in ("orange", "orange color", "gizmo")] == ["other", "color", "other"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_users_files_extend_and_overrule(home, tmp_path, encoding):
    shipped = Vocabulary.load()
    (home / "vocabulary.txt").write_text("[Social]\r\nperson: man  # Guys too.\r\n[animal]\r\npuppy, käfer", encoding)
    (tmp_path / "more.txt").write_text("[colour]\ntree\n")
    vocabulary = Vocabulary.load(tmp_path / "more.txt")
    assert [vocabulary.concept(word) for word in ("guys", "puppies", "poodle")] == ["person", "puppy", "dog"]
    assert [vocabulary.category(word) for word in ("Käfer", "tree", "car")] == ["animal", "color", "vehicle"]
    assert vocabulary.fingerprint != shipped.fingerprint


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dog", "line 1: put a category"),
        ("[food]\npie", r"\[food\] is not a category"),
        ("[animal]\ndog, cat: pet", "line 2: write one concept"),
        ("[animal]\ndog: pet\ncat: pet", "line 3: line 2 gives 'pet' another meaning"),
        ("[animal]\nbat\n[other]\nbat", "line 4: line 2"),
    ],
)
def test_faults_name_their_line(tmp_path, text, message):
    (tmp_path / "words.txt").write_text(text)
    with pytest.raises(UserError, match=message):
        Vocabulary.load(tmp_path / "words.txt")
