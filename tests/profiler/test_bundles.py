import io
import tarfile
import zipfile

import pytest
from roamkin.cli import packing
from roamkin.common.factors import FACTORS
from roamkin.common.problems import Invalid
from roamkin.profiler.bundles import unpack
from roamkin.profiler.gallery import layout
from roamkin.profiler.retraining import labels

from ..photos import pagoda, saved
from .uploads import zipped


def bundle(*names, **tables):
    return unpack(
        "a.zip", zipped({name: name for name in names} | {f"{k}.csv": v for k, v in tables.items()})
    )


def placed(found):
    return [(one.place, one.title) for one in layout.placed_pictures(found, "s", {"s:1", "s:17"})]


def test_junk_is_passed_over_and_other_files_are_named():
    found = bundle("a/10.jpg", "a/2.JPG", "__MACOSX/a/._2.JPG", "a/Thumbs.db", "a/.DS_Store", "a/clip.mov")
    assert list(found.pictures) == ["a/2.JPG", "a/10.jpg"]
    assert [fault.file for fault in found.rejected] == ["a/clip.mov"]


def test_a_gzipped_tar_is_read_without_its_links():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        file, link = tarfile.TarInfo("./17/a.jpg"), tarfile.TarInfo("17/b.jpg")
        file.size, link.type, link.linkname = 3, tarfile.SYMTYPE, "a.jpg"
        archive.addfile(file, io.BytesIO(b"abc"))
        archive.addfile(link)
    assert unpack("a.tgz", packed.getvalue()).pictures == {"17/a.jpg": b"abc"}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: zipped({"a.jpg": bytes(21 * 2**20)}), "bytes when unpacked"),
        (lambda: zipped({"a.jpg": b"a"}, zipfile.ZIP_BZIP2), "unusual compression"),
        (lambda: zipped({"a.jpg": b"a"})[:-30], "is damaged"),
        (lambda: b"", "not a zip or tar"),
        (lambda: zipped({"a.csv": "", "b.csv": ""}), "several tables"),
    ],
)
def test_a_bad_archive_is_refused(make, message):
    with pytest.raises(Invalid, match=message):
        unpack("a.zip", make())


def test_a_folder_names_the_place_before_a_file_does():
    found = bundle("all/17/1.jpg", "all/s:1.png", "all/99/1.jpg")
    assert placed(found) == [("s:1", "s:1.png"), ("s:17", "1.jpg")]
    assert list(map(str, found.rejected)) == ['all/99/1.jpg: source "s" has no place "99"']
    with pytest.raises(Invalid, match='no place "99"'):
        placed(bundle("99/1.jpg"))


def test_a_table_overrules_the_names():
    found = bundle("x/1.jpg", "2.jpg", list="Place ID;Photo\n17;x\\1.jpg\n17;gone.jpg\n")
    assert placed(found) == [("s:17", "x/1.jpg")]
    assert list(map(str, found.rejected)) == [
        'list.csv line 3: there is no picture "gone.jpg"',
        "2.jpg: no row of list.csv names it",
    ]


def test_a_picture_in_two_folders_has_both_factors():
    files = {"Sun & Chill-Out/a.jpg": b"1", "action_fun/b.jpg": b"1", "none/c.jpg": b"2", "misc/d.jpg": b"3"}
    found = unpack("a.zip", zipped(files))
    both, neither = labels.labelled_pictures(found)
    assert [name for name, (low, _) in zip(FACTORS, both.ranges, strict=True) if low > 0.5] == [
        "sun_chillout",
        "action_fun",
    ]
    assert neither.ranges == [(0, 0.25)] * 7
    assert [fault.file for fault in found.rejected] == ["misc/d.jpg"]


def test_two_rows_give_a_picture_both_factors_but_not_two_scores():
    named = bundle("a.jpg", list="file,factors\na.jpg,action_fun\na.jpg,sun_chillout\n")
    [both] = labels.labelled_pictures(named)
    assert [low > 0.5 for low, _ in both.ranges] == [
        name in ("action_fun", "sun_chillout") for name in FACTORS
    ]
    scored = bundle("a.jpg", list="file,action_fun\na.jpg,0.9\na.jpg,0.1\n")
    assert len(labels.labelled_pictures(scored)) == 1
    assert list(map(str, scored.rejected)) == ["list.csv line 3: an earlier row already scores a.jpg"]


def test_a_row_may_score_a_folder_and_leave_factors_unknown():
    found = bundle("d/7/a.jpg", "d/7/b.jpg", "d/8/a.jpg", d='id,sun_chillout,action_fun\n7,"0,25",\n8,4,1\n')
    first, second = labels.labelled_pictures(found)
    assert first.example == second.example == "d/7"
    assert first.ranges == [(0.25, 0.25), *[(0, 1)] * 6]
    assert str(found.rejected[0]) == 'd.csv line 3: sun_chillout "4" is not a score from 0 to 1'


def test_the_command_packs_only_what_a_table_names_and_shrinks_it(tmp_path):
    (tmp_path / "lists").mkdir()
    for name in ("big.png", "private.png"):
        (tmp_path / name).write_bytes(saved(pagoda(), "PNG", compress_level=0))
    (tmp_path / "lists/l.csv").write_text("place,file\n17,../big.png\n")
    [archive] = packing.archives(tmp_path / "lists/l.csv", layout.COLUMNS)
    found = unpack(*archive)
    assert (placed(found), found.rejected) == ([("s:17", "../big.png")], [])
    assert len(archive[1]) < (tmp_path / "big.png").stat().st_size / 5


def test_a_large_folder_goes_up_in_parts_that_keep_each_place_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "MOST_BYTES", 25)
    for name in ("1/a.jpg", "1/b.jpg", "17/a.jpg", "17/b.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(bytes(8))
    parts = [placed(unpack(*archive)) for archive in packing.archives(tmp_path, layout.COLUMNS)]
    assert [[place for place, _ in part] for part in parts] == [["s:1", "s:1"], ["s:17", "s:17"]]
