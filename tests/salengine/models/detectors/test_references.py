"""Our own versions of the detectors against their authors' programs.

Two of those need TensorFlow or transformers, so what they found on scikit-image's photos is written down here.
"""

import socket

import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage import data

from salengine.models.detectors import detect_pixels
from salengine.models.detectors.packaged import packaged_file


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setenv("SALSTUDIO_PRECISION", "float32")


def test_faces_are_those_of_the_mtcnn_package():
    """From mtcnn 1.0.0 on TensorFlow 2.22: `MTCNN().detect_faces(image, box_format="xyxy")`."""
    boxes = [(91, 31, 133, 86), (378, 33, 421, 86)]
    landmarks = [
        [(101, 50), (123, 51), (112, 63), (101, 70), (122, 71)],
        [(389, 52), (410, 50), (400, 64), (390, 70), (411, 70)],
    ]
    half = data.astronaut()[:256:2]
    faces = sorted(detect_pixels("faces", np.hstack([half[:, ::2], half[:, ::-2]])), key=lambda face: face.x0)
    np.testing.assert_allclose([face.box for face in faces], boxes, atol=4)
    np.testing.assert_allclose([face.landmarks for face in faces], landmarks, atol=3)
    assert [face.confidence for face in faces] == pytest.approx([0.996, 1], abs=0.01)


def test_objects_are_those_of_transformers_detr():
    """From transformers 5.27's `DetrForObjectDetection`, given the photo at 849 x 566."""
    found = detect_pixels("objects", data.coffee())
    assert [each.label for each in found] == ["cup", "dining table", "spoon"]
    boxes = [(172.4, 19.3, 412, 283.2), (0, 0.8, 599.8, 395.5), (325.5, 64.4, 424.8, 325.3)]
    np.testing.assert_allclose([each.box for each in found], boxes, atol=0.3)
    assert [each.confidence for each in found] == pytest.approx([0.998, 0.9931, 0.988], abs=0.001)


def test_lines_of_text_are_those_of_rapidocr(monkeypatch):
    image = Image.fromarray(data.coffee()).resize((800, 544))
    for top, size, text in ((30, 44, "Fresh coffee"), (250, 30, "Open from 8 to 18"), (460, 36, "Price 2.50")):
        ImageDraw.Draw(image).text((40, top), text, "white", font_size=size, stroke_width=2, stroke_fill="black")
    ours = sorted(detect_pixels("text", np.array(image)), key=lambda line: line.y0)

    # Ours has run first, and so has switched ONNX Runtime's telemetry off.
    monkeypatch.delattr(socket, "getaddrinfo")
    from rapidocr import RapidOCR

    models = {f"{part}.model_path": f"models/PP-OCRv6_{part.lower()}_small.onnx" for part in ("Det", "Rec")}
    options = {name: str(packaged_file("rapidocr", file)) for name, file in models.items()}
    theirs = RapidOCR(params=options | {"Global.use_cls": False, "Det.limit_side_len": 544})(image)
    assert len(theirs.txts) == 3
    boxes = [(*corners.min(0), *corners.max(0)) for corners in theirs.boxes]
    np.testing.assert_allclose([line.box for line in ours], boxes, atol=3)
    assert [line.confidence for line in ours] == pytest.approx(theirs.scores, abs=0.05)
