"""The pages for readers link to headings that exist, and run without the test tools."""

import json
import re
from pathlib import Path

import pytest

NBS = Path(__file__).parents[1] / "nbs"
PAGES = sorted(path for path in NBS.glob("**/*.ipynb") if ".ipynb_checkpoints" not in path.parts)


def text_of(path, kind):
    cells = json.loads(path.read_text("utf-8"))["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == kind)


def anchors(path):
    """The identifiers that Pandoc gives to a page's headings."""
    headings = re.findall(r"^#+ (.+)", text_of(path, "markdown"), re.MULTILINE)
    return {"-".join(re.sub(r"[^\w\s.-]", "", heading).lower().split()) for heading in headings}


def test_links_lead_to_headings_that_exist():
    dead = [
        f"{page.relative_to(NBS)}: {target}#{anchor}"
        for page in PAGES
        for target, anchor in re.findall(r"\]\(([\w./]*)#([^)]+)\)", text_of(page, "markdown"))
        if anchor not in anchors(page.parent / target if target else page)
    ]
    assert dead == []


@pytest.mark.parametrize("folder", ["guide", "studies"])
def test_a_reader_needs_no_test_tools(folder):
    for page in (NBS / folder).glob("*.ipynb"):
        assert not re.search(r"\b(nbdev|fastcore|pytest)\b", text_of(page, "code")), page.name
