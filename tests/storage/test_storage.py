import pytest

from parsimon import InputError
from parsimon.storage.atomic import atomic_write, check_output
from parsimon.storage.documents import Format, load_document, save_document


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "file"
    path.write_text("earlier")
    with pytest.raises(InputError, match="No space left"), atomic_write(path) as file:
        file.write(b"later")
        raise OSError(28, "No space left on device")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_a_write_keeps_the_link_and_the_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with atomic_write(link) as file:
        file.write(b"later")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("later", 0o600)


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_not_overwritten_through_a_link(tmp_path, link):
    (tmp_path / "input").touch()
    getattr(tmp_path / "output", link)(tmp_path / "input")
    with pytest.raises(InputError, match="would overwrite"):
        check_output(tmp_path / "output", [None, tmp_path / "input"])


def test_a_document_keeps_its_version_and_its_kind(tmp_path):
    content = {"text": "größe", "numbers": [0.1, 2**70, None]}
    save_document(tmp_path / "file", Format("model", 1), content)
    assert load_document(tmp_path / "file", Format("model", 2)) == (1, content)
    with pytest.raises(InputError, match="is not a parsimon checkpoint"):
        load_document(tmp_path / "file", Format("checkpoint", 1))
