"""An MkDocs hook that gives the site the repository's layout, so that a relative link works in both."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parent.parent
LINK = re.compile(r"\[([^\]]*)\]\((?!\w+:)([^)#]+)[^)]*\)")


def on_files(files, config):
    """The theme's files, the manual, and each file of the repository that a page links to."""
    kept = Files([file for file in files if file.src_dir != config.docs_dir])
    waiting = [path.relative_to(ROOT).as_posix() for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"))]
    while waiting:
        name = waiting.pop()
        if name in kept.src_uris or name.startswith("..") or not (ROOT / name).is_file():
            continue
        kept.append(File(name, str(ROOT), config.site_dir, config.use_directory_urls))
        if name.endswith(".md"):
            waiting += [_target(name, link[2]) for link in LINK.finditer((ROOT / name).read_text("utf-8"))]
    return kept


def on_page_markdown(markdown, page, **_):
    """A folder has no page, so a link to one keeps only its words."""
    return LINK.sub(
        lambda link: link[1] if (ROOT / _target(page.file.src_uri, link[2])).is_dir() else link[0], markdown
    )


def _target(page, link):
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), link))
