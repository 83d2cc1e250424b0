"""What the teacher deletes is moved aside, in the course, where they can take it back."""

from pathlib import Path

from grader.reports.writing import explained, first_free

TRASH = ".trash"


def discard(course: Path, *folders: Path) -> Path:
    """Returns where they went, from the course. There, each has the path that it had."""
    trash = course / TRASH
    with explained(folders[0]):
        trash.mkdir(exist_ok=True)
        (trash / ".gitignore").write_bytes(b"*\n")  # Pupils' work stays out of a repository.
        place = first_free(trash)
        for folder in filter(Path.is_dir, folders):
            target = place / folder.relative_to(course)
            target.parent.mkdir(parents=True, exist_ok=True)
            folder.rename(target)
    return place.relative_to(course)
