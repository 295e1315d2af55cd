import pytest

from fca.advisor.performance.coco_archive import INDEX, CocoArchive
from solver.runtime.progress import Cancelled, Progress

FIRST = "2009/Climber_noiseless.tgz"


def test_listing_downloads_nothing(cli, archive):
    assert cli("advise", "archive", "--json").records == [
        {"name": "Climber_noiseless", "year": "2009", "kilobytes": 1, "cached": False},
        {"name": "Climber (tuned)", "year": "2020", "kilobytes": None, "cached": False},
    ]
    assert archive.asked == [INDEX]
    assert "no data set" in cli("advise", "archive", "BIPOP", status=2).stderr


def test_a_download_joins_a_study_and_is_then_at_hand_offline(cli, archive):
    cli("advise", "archive", "climber", "--download", "--study", "published")
    archive.files.clear()
    assert cli("advise", "archive", "2009/", "--download", "--json").records[0]["cached"]
    assert archive.asked.count(FIRST) == 1
    (advice,) = cli(
        "advise", "recommend", "separability=high", "--study", "published", "--json"
    ).records
    assert {entry["name"] for entry in advice["ranking"]} == {"Climber", "Tuned"}


def test_a_wrong_checksum_keeps_nothing(cli, archive, tmp_path):
    archive.files[FIRST] = archive.files[FIRST][:-1]
    assert "checksum" in cli("advise", "archive", "2009", "--download", status=2).stderr
    assert not [*tmp_path.rglob("*.tgz")] and not cli("ert", "--list", "--json").records


def test_a_damaged_cache_is_fetched_again_with_progress(archive):
    source, reports = CocoArchive(), []
    chosen = source.data_sets()[:1]
    source.download(chosen)[0].write_bytes(b"")
    (file,) = source.download(chosen, Progress(reports.append))
    assert file.read_bytes() == archive.files[FIRST]
    assert reports[0].message == "Downloading Climber_noiseless" and reports[0].done > 0


def test_a_stopped_download_leaves_no_file(archive, tmp_path):
    source, progress = CocoArchive(), Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        source.download(source.data_sets(), progress)
    assert not source.is_cached(source.data_sets()[1])


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (None, "cannot be fetched"),
        (b"<html>", "not the index"),
        (b"[('a.tgz', 'x')]", "not the index"),
    ],
)
def test_a_missing_or_wrong_index_gets_one_message(cli, archive, index, message):
    archive.files = {INDEX: index} if index else {}
    assert message in cli("advise", "archive", status=2).stderr
