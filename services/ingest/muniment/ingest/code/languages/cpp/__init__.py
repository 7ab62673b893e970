"""C++, with CUDA and HIP."""

from muniment.ingest.code.catalog import Format
from muniment.ingest.code.languages.c import TEST_PATHS

_SOURCES = (".cc", ".cpp", ".cxx", ".c++", ".cppm", ".ixx", ".cu", ".hip")
_HEADERS = (".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp", ".cuh")

FORMATS = (Format("cpp", _SOURCES + _HEADERS, test_paths=TEST_PATHS),)
