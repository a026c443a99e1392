import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from salengine.data import downloads
from salengine.data.downloads import Download, Part, download
from salengine.errors import Cancelled, UserError
from salengine.progress import Progress


@pytest.fixture
def server(monkeypatch, put):
    """Serves `server.files` on loopback, and has a `server.wanted` that fetches them."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            if self.path not in server.files:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", len(server.files[self.path]) + server.missing_bytes)
            self.end_headers()
            return self.wfile.write(server.files[self.path])

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("DATA/gaze.csv", "image,x,y\na,1,2")
        file.writestr("__MACOSX/DATA/gaze.csv", "")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {"/DATA.zip": archive.getvalue(), "/a.png": put("source.png").read_bytes()}
        server.asked, server.missing_bytes, url = [], 0, f"http://127.0.0.1:{server.server_port}"
        checksum = hashlib.md5(archive.getvalue()).hexdigest()
        parts = Part(f"{url}/DATA.zip", "DATA.zip", checksum), Part(f"{url}/a.png", "stimuli/a.png")
        server.wanted = Download("Tiny", "Credit.", parts)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_the_command_gives_a_folder_that_opens(server, tmp_path, cli, monkeypatch):
    monkeypatch.setattr(downloads, "DOWNLOADS", {"tiny": server.wanted})
    code, _, notes = cli("download", "tiny", "--out", tmp_path / "set")
    assert code == 0 and "Credit." in notes and "Downloading DATA.zip" in notes
    assert sorted(path.name for path in (tmp_path / "set").iterdir()) == ["DATA", "stimuli"]
    assert cli("fixations", tmp_path / "set")[1].splitlines()[1] == "a.png,,1,2,"
    assert "in use" in cli("download", "tiny", "--out", tmp_path / "set")[2]


@pytest.mark.parametrize(("name", "message"), [("/DATA.zip", "checksum"), ("/a.png", "whole image")])
def test_wrong_content_is_refused(server, tmp_path, name, message):
    server.files[name] = b"<html>Sign in</html>"
    with pytest.raises(UserError, match=message):
        download(server.wanted, tmp_path / "set")
    assert not (tmp_path / "set").exists() and not list(tmp_path.rglob(name[1:]))


def test_a_cut_connection_is_noticed(server, tmp_path):
    server.missing_bytes = 10
    with pytest.raises(UserError, match="broke off"):
        download(server.wanted, tmp_path / "set")


def test_a_second_try_keeps_finished_files(server, tmp_path):
    image = server.files.pop("/a.png")
    with pytest.raises(UserError, match="404 Not Found"):
        download(server.wanted, tmp_path / "set")
    server.files["/a.png"] = image
    download(server.wanted, tmp_path / "set")
    assert server.asked == ["/DATA.zip", "/a.png", "/a.png"]


def test_cancelling(server, tmp_path):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        download(server.wanted, tmp_path / "set", progress)
    assert not (tmp_path / "set").exists()
