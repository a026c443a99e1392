import hashlib
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants
from PIL import Image
from safetensors.numpy import save

from salengine.errors import Cancelled, UserError, WeightsUnavailable
from salengine.models.pins import PINS, WEIGHTS, Pin
from salengine.models.rarity.backbones import TimmRarity
from salengine.models.weights import load_weights, local_weights

REPOSITORY, REVISION = "tiny/net", "a" * 40
PUBLISHED, ALTERED = (save({"x": np.full(1000, value, np.float32)}) for value in (1, 2))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub on loopback that answers with `hub.status` and `hub.content`, and offers the Xet transport."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked.append(self.path)
            self.send_response(server.status)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", f'"{hashlib.sha256(server.content).hexdigest()}"')
            self.send_header("Content-Length", len(server.content))
            self.send_header("X-Xet-Hash", "b" * 64)
            self.send_header("X-Xet-Refresh-Route", f"{url}/xet")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(server.content[: server.sent])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.content, server.sent, server.asked = 200, PUBLISHED, None, []
        url = f"http://127.0.0.1:{server.server_port}"
        point_at(url, tmp_path, monkeypatch)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
        monkeypatch.setitem(PINS, REPOSITORY, Pin(REVISION, {WEIGHTS: hashlib.sha256(PUBLISHED).hexdigest()}))
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def point_at(url, folder, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(folder / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)


def test_the_pinned_revision_is_downloaded_once(hub):
    assert [load_weights(REPOSITORY, framework="np")["x"][0] for _ in range(2)] == [1, 1]
    assert [path for path in hub.asked if "tiny" in path] == [f"/tiny/net/resolve/{REVISION}/model.safetensors"] * 2


def test_weights_that_are_altered_on_the_hub_are_refused(hub):
    hub.content = ALTERED
    with pytest.raises(UserError, match="damaged or altered"):
        load_weights(REPOSITORY, framework="np")


def test_weights_that_are_altered_later_are_refused_until_they_are_deleted(hub):
    load_weights(REPOSITORY, framework="np")
    (file := local_weights(REPOSITORY).resolve()).write_bytes(ALTERED)
    with pytest.raises(UserError, match="damaged or altered") as refusal:
        load_weights(REPOSITORY, framework="np")
    assert str(file) in str(refusal.value)
    file.unlink()
    assert load_weights(REPOSITORY, framework="np")["x"][0] == 1


def test_maps_of_an_unpinned_backbone_are_kept_by_its_weights(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("SALSTUDIO_WEIGHTS_FOLDER", str(tmp_path))
    assert TimmRarity("net.tag").version is None
    for content in (PUBLISHED, ALTERED + b" "):
        (tmp_path / "net.tag.safetensors").write_bytes(content)
        assert hashlib.sha256(content).hexdigest() in TimmRarity("net.tag").version


@pytest.mark.parametrize(("status", "cause"), [(403, "refused"), (404, "no such file"), (503, "again later")])
def test_refusals_are_told_apart(hub, status, cause):
    hub.status = status
    with pytest.raises(WeightsUnavailable, match=cause) as refusal:
        load_weights(REPOSITORY)
    assert f"HTTP {status}" in str(refusal.value) and "offline" not in str(refusal.value)


def test_a_download_that_is_cut_off_is_never_used(hub):
    hub.sent = 0
    with pytest.raises(WeightsUnavailable):
        load_weights(REPOSITORY)
    assert local_weights(REPOSITORY) is None


def test_a_download_can_be_cancelled_where_xet_is_on_offer(hub, stop_at):
    with pytest.raises(Cancelled):
        load_weights(REPOSITORY, stop_at("Downloading net (MB)", 0))
    assert local_weights(REPOSITORY) is None and not any("xet" in path for path in hub.asked)


def test_offline_the_message_says_how_to_get_weights_and_rare_still_works(cli, tmp_path, monkeypatch):
    Image.new("L", (8, 6)).save(image := tmp_path / "a.png")
    # Other settings, so that no network is loaded already.
    monkeypatch.setenv("SALSTUDIO_WEIGHTS_FOLDER", str(tmp_path))
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        point_at(f"http://127.0.0.1:{not_listening.getsockname()[1]}", tmp_path, monkeypatch)
        code, _, message = cli("predict", image, "--model", "deeprare", "--out", tmp_path / "out")
        assert code == 2 and "offline" in message and "vgg16.tv_in1k/model.safetensors" in message
        assert cli("predict", image, "--model", "rare", "--out", tmp_path / "out")[0] == 0
