import pytest

from tests.fuzzers.gzip_samples import digest, sample

# How OpenTofu 1.11.5's sha256(base64gzip(text)) starts.
RECORDED = [
    ("words", 0, "23c30f494239bb52"),
    ("words", 3, "b2e51ed43954086f"),
    ("words", 300, "ddafee8dbae55158"),
    ("dense", 120, "0a873d9a3e90d50f"),
    ("dense", 40000, "c40167d8e6ac280a"),
    ("runs", 140000, "adc4bb32688fdf7d"),
    ("two letters", 9000, "e9c10b356a143d13"),
    ("skewed", 20000, "480bea11ee37c601"),
    ("far repeats", 100000, "c26307bb50ea1943"),
    ("ideographs", 6000, "03199520639b3772"),
    ("words", 70000, "0ca5acd8e0be162f"),
]


@pytest.mark.parametrize(("kind", "size", "recorded"), RECORDED)
def test_base64gzip_gives_the_bytes_that_opentofu_does(kind, size, recorded):
    assert digest(sample(kind, size)).startswith(recorded)
