"""Each input finds the data files as they were."""

from grader.worker.scratch import Scratch


def test_files_are_rewritten_whole_whatever_their_length(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "data.csv").write_bytes(b"first\r\nsecond\n")
    scratch = Scratch(["data.csv"])
    for content in (b"a\n", b"longer than the original was"):
        scratch.write("data.csv", content)
        assert path.read_bytes() == content
        scratch.restore()
        assert path.read_bytes() == b"first\r\nsecond\n"
