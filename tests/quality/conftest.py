import os
from pathlib import Path

import pytest

from ki2te.cli import main

KEPT_CORPUS = os.environ.get("QUALITY_CORPUS") and Path(os.environ["QUALITY_CORPUS"]).resolve()


@pytest.fixture(scope="session")
def real_corpus(real_data, tmp_path_factory):
    """The path of one corpus of ReCOVery and CORD-19, so that each text is embedded once.

    Set QUALITY_CORPUS to a file's name to keep it, with its vectors, between runs.
    """
    path = KEPT_CORPUS or tmp_path_factory.mktemp("quality") / "corpus.db"
    for kind, source in (("recovery", "recovery"), ("cord19", "cord19/metadata.csv.gz")):
        with pytest.raises(SystemExit) as stopped:
            main(["import", kind, str(real_data / source), "--db", str(path)])
        assert not stopped.value.code
    return path
