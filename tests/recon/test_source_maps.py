import json

import pytest

from web3sentinel.core import block_on
from web3sentinel.recon.repo import Repo
from web3sentinel.recon.source_maps import SourceMaps

SOURCE = "const a = 1;\nthrow a;\n"
# The bundle's columns 1 and 11 are lines 1 and 2 of the app, and its column 21 is in a library.
MAP = {
    "version": 3,
    "sources": ["webpack://app/./src/Form.tsx", "webpack://app/./node_modules/lib/Form.tsx"],
    "sourcesContent": [SOURCE, SOURCE],
    "mappings": "AAAA,UACA,UCAA",
}


@pytest.fixture
def line_of(tmp_path):
    for folder in "web/src", "admin/old":
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "Form.tsx").write_text(SOURCE)

    def look_up(frame, source_map):
        served = {
            "http://app/main.js": "code\n//# sourceMappingURL=main.js.map",
            "http://app/main.js.map": source_map,
        }

        async def fetch(url):
            return served.get(url, "")

        return block_on(SourceMaps(Repo(tmp_path), fetch).line_of(frame))

    return look_up


def test_a_frame_leads_to_the_file_whose_path_ends_most_alike(line_of):
    assert line_of("http://app/main.js:1:12", json.dumps(MAP)) == ("web/src/Form.tsx", 2)


def test_a_frame_in_a_dependency_leads_nowhere(line_of):
    assert line_of("http://app/main.js:1:22", json.dumps(MAP)) is None


def test_a_map_of_another_version_of_the_file_leads_nowhere(line_of):
    assert line_of("http://app/main.js:1:12", json.dumps(MAP | {"sourcesContent": ["older", ""]})) is None


@pytest.mark.parametrize("text", ["<html>", "[]", '{"sources": 1}', '{"sections": [{}]}'])
def test_a_broken_map_leads_nowhere(line_of, text):
    assert line_of("http://app/main.js:1:12", text) is None
