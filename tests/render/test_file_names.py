import pytest

from assaystat.render.outputs import file_stem


@pytest.mark.parametrize("name", ["โรงพยาบาลศิริราช", "अस्पताल", "Νοσοκομείο", "Gynäkologie"])
def test_a_name_keeps_its_vowels(name):
    assert file_stem(f"share ../{name}") == f"share-{name}"
