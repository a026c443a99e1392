"""The right answers are what anyone sees in scikit-image's sample photographs."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

from salengine.data.images import Stimulus
from salengine.data.regions import Vocabulary
from salengine.errors import UserError
from salengine.models import maps
from salengine.semantics.embedding import embed_image, embed_phrases
from salengine.semantics.lexicon import shipped_lexicon
from salengine.semantics.recognition import recognise

FACE, SUIT, CAT, CUP = (112, 62), (90, 170), (390, 130), (630, 80)


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """An astronaut, a cat and a cup of coffee, side by side on 768 by 256 pixels."""
    folder = tmp_path_factory.mktemp("seen")
    pictures = data.astronaut(), data.chelsea()[:, 75:375], data.coffee()[:, 100:500]
    Image.fromarray(np.hstack([Image.fromarray(one).resize((256, 256)) for one in pictures])).save(folder / "a.png")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SALSTUDIO_HOME", str(folder))
        return recognise(Stimulus.open(folder / "a.png"))


def at(values, point):
    return maps.resize(values, (256, 768))[point[::-1]]


def test_places_are_named_after_what_they_show(seen):
    names, labels = seen.naming
    named = [names[labels[y * len(labels) // 256, x * labels.shape[1] // 768]] for x, y in (FACE, CAT, CUP)]
    assert named == ["face", "cat", "cup"]
    assert not seen.is_page


def test_only_what_is_there_is_listed(seen):
    found = seen.concepts().keys()
    assert found >= {"face", "person", "cat", "animal", "cup"}
    assert not found & {"zebra", "dog", "car", "snow", "skiing", "headline"}


@pytest.mark.parametrize(
    ("phrase", "there", "elsewhere"),
    [("Kittens", CAT, FACE), ("social", FACE, CAT), ("an orange space suit", SUIT, CUP), ("espresso", CUP, SUIT)],
)
def test_synonyms_categories_and_new_phrases_find_their_place(seen, phrase, there, elsewhere):
    presence = seen.presence(phrase)
    assert at(presence, there) > 0.5
    assert at(presence, elsewhere) < 0.1


def test_a_phrase_that_is_not_there_stays_dark(seen):
    assert seen.presence("a steam locomotive in the snow").max() < 0.1


@pytest.mark.parametrize("phrase", ["", " ?! ", "long " * 50])
def test_what_is_no_phrase_is_refused(seen, phrase):
    with pytest.raises(UserError, match="Give a word or a phrase"):
        seen.presence(phrase)


def test_the_lexicon_was_made_from_the_shipped_vocabulary_and_text_tower():
    lexicon, vocabulary = shipped_lexicon(), Vocabulary.load()
    assert len(lexicon.names) >= 1000
    assert lexicon.names == vocabulary.concepts
    assert lexicon.categories == tuple(map(vocabulary.category, lexicon.names))
    assert embed_phrases(["zebra"])[0] @ lexicon.vector("zebra") > 0.995


def test_a_long_image_keeps_its_detail(seen):
    rows, columns = seen.places.meaning.shape[:2]
    assert rows * columns > 1400
    assert columns / rows == pytest.approx(3, abs=0.2)


def test_a_page_that_was_not_learned_from_is_known_as_one(shared):
    split = dict(line.split(",") for line in (shared / "fiwi" / "split.csv").read_text().splitlines())
    stimulus = Stimulus.open(shared / "fiwi" / "stimuli" / min(name for name in split if split[name] == "val"))
    page = recognise(stimulus, detector=False)
    assert page.is_page
    assert page.concepts().keys() >= {"text", "picture", "blank space"}
    assert embed_image(stimulus).meaning.shape == (21, 37, 768)
