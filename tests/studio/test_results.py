"""No button gives a file that contradicts the page, and no result is dropped unasked."""

from pathlib import Path

import av
import numpy as np
import pytest
from browsing import fast, until
from PIL import Image
from playwright.sync_api import expect
from samples import error, frames_of, load, photo, psnr, save, video

from underpaint import Style, inspect, restore
from underpaint.studio.jobs import Job


def lock(user, passphrase, repeat=None):
    user.control("output", "Lock with a passphrase").check()
    user["#passphrase"].fill(passphrase)
    user["#repeat"].fill(repeat or passphrase)


def test_a_picture_with_every_control(user):
    picture, own = photo(192, 128), photo(name="astronaut")
    user.drop(save(picture, "cup.png"), kind="paste")
    user.control("style", "Mix several").check()
    user.add_style(own)
    user.control("style", "Share of own").fill("75")
    expect(user["#shares output"]).to_have_text(["25%", "75%"])
    user.control("adjust", "Strength").fill("80")
    user.control("adjust", "Stroke size").fill("2")
    user.control("adjust", "Keep the photo's colours").press("Space")
    user.control("output", "Longer side").fill("240")
    options = {"strength": 0.8, "stroke": 2, "keep_colors": True, "size": 240, "enlarge": True}
    expected = fast(["starry-night", own], weights=[1, 3], **options).paint(picture)
    assert user.sees(expected)
    saved = user.download()
    assert saved.name == "cup-starry-night+own.png"
    assert error(load(saved), expected) < 0.5

    user.tab("style")
    user.press("starry-night")
    assert Style.of(user.download("Save this style")).jpeg == Style.of(own).jpeg


def test_each_download_is_as_reversible_as_the_page_says(user):
    user.open(photo(160, 128))
    user.control("output", "Reversible").check()
    assert not inspect(user.download()).locked
    lock(user, "secret", "secrte")
    user.press("Download")
    expect(user["#save-error"]).to_have_text("The two passphrases differ.")
    user["#repeat"].fill("secret")
    expect(user["#save-error"]).to_be_hidden()
    assert inspect(user.download()).locked

    user.reload()  # which forgets the passphrase, and must not unlock the next file
    user.press("Download")
    expect(user["#save-error"]).to_contain_text("Type the passphrase")
    user.control("output", "Reversible").uncheck()
    expect(user["a[href], .result"]).to_have_count(0)
    assert inspect(user.download()) is None


def test_a_result_that_is_overtaken_by_a_change_waits_under_its_own_description(user, hold):
    downloads, (_, free) = [], hold(Job, "_work")
    user.page.on("download", lambda download: downloads.append(download))
    user.open(photo(160, 128))
    user.control("output", "Reversible").check()
    user.button("Download").dblclick()
    user.control("output", "Reversible").uncheck()
    free.set()
    expect(user[".result .status"]).to_have_text(
        ["Not saved · PNG · 160 \u00d7 128 · reversible by anyone"]
    )
    expect(user["#result"]).to_be_hidden()
    assert not downloads
    user.press("Show cup-starry-night.png")
    expect(user["#summary"]).to_contain_text("reversible by anyone")
    assert inspect(user.download("Save"))


def test_restoring_and_restyling_a_locked_painting(user):
    picture = photo(256, 192)
    fast(reversible=True, passphrase="secret")(picture).save("art.png")
    user.open(Path("art.png"))
    user["#unlock"].fill("wrong")
    user.press("Restore")
    expect(user["#stage-error"]).to_contain_text("assphrase")
    user["#unlock"].fill("secret")
    expect(user["#stage-error"]).to_be_hidden()
    restored = load(user.download("Restore"))
    assert psnr(restored, picture) > 30
    expect(user["#picture"]).to_have_js_property("naturalWidth", 256)

    user.press("Restyle")
    expect(user["#summary"]).to_contain_text("reversible, locked")
    assert user.sees(fast().paint(restored))
    assert np.array_equal(restore(user.download(), "secret"), restored)


def test_a_reversible_painting_that_is_painted_again_still_holds_the_photo(user):
    fast(reversible=True)(photo(160, 128)).save("art.png")
    user.open(Path("art.png"))
    user.press("sea")
    user.control("output", "Reversible").check()
    assert np.array_equal(restore(user.download()), restore("art.png"))


def test_a_video_plays_with_sound_and_stays_until_it_is_removed(user, served):
    user.open(video("short.mp4", audio=["aac"]))
    user.press("Paint the video")
    expect(player := user["#player"]).to_be_visible()
    player.evaluate("(video) => video.play()")
    until(lambda: player.evaluate("(video) => video.webkitAudioDecodedByteCount"))

    user.choose("style", "Photograph")
    expect(user["#result"]).to_be_hidden()
    assert "LUT_3D_SIZE" in user.download("Download LUT").read_text()
    user.open(photo())
    user.download()
    user.reload()
    user.press("Show short-starry-night.mp4")
    expect(player).to_be_visible()
    id = user["#result"].get_attribute("href").split("/")[-1]
    with av.open(user.download("Save")) as result:
        assert len(list(result.decode(video=0))) == 10
    user.press("Remove short-starry-night.mp4")
    until(lambda: not (served.studio.shelf.folder / id).exists())


def test_a_job_outlasts_a_reload_and_can_be_cancelled(user, served):
    user.open(video("long.mp4", times=range(0, 120_000, 40), options={"preset": "ultrafast"}))
    user.press("Paint the video")
    expect(user[".result .status"]).to_contain_text("left")
    user.reload()
    expect(user[".result .status"]).to_contain_text("left")
    user.press("Cancel long-starry-night.mp4")
    expect(user[".result"]).to_have_count(0)
    until(lambda: len(served.studio.shelf.items) == 1)


@pytest.mark.parametrize("suffix", ["gif", "webp", "apng"])
def test_an_animation_comes_back_in_its_own_format_and_is_shown(user, suffix):
    first, *rest = (Image.fromarray(np.roll(photo(), 4 * i, 1)) for i in range(3))
    first.save(path := Path(f"a.{suffix}"), save_all=True, append_images=rest, duration=100)
    user.open(path)
    user.press("Paint the animation")
    expect(user["#picture"]).to_have_js_property("naturalWidth", 96)
    with Image.open(saved := user.download("Save")) as result, Image.open(path) as source:
        assert (saved.suffix, result.format, result.n_frames) == (path.suffix, source.format, 3)


def test_a_clip_that_is_cut_short_is_painted_as_far_as_it_goes(user):
    pictures = [np.roll(photo(), i, 1) for i in range(75)]
    whole = video("whole.mkv", pictures, range(0, 3000, 40), audio=["aac"]).read_bytes()
    Path("cut.mkv").write_bytes(whole[: len(whole) * 4 // 5])
    user.open(Path("cut.mkv"))
    expect(user["#stage-note"]).to_contain_text("cut short")
    user.press("Paint the video")
    assert 35 < len(frames_of(user.download("Save"))) < 75


def test_a_lut_leaves_the_mask_out_and_says_so(user):
    user.open(photo())
    user.choose("style", "Photograph")
    plain = user.download("Download LUT").read_text()
    user.draw(0.25)
    user.control("adjust", "Strength").fill("50")  # so that it is made anew
    user.control("adjust", "Strength").fill("100")
    expect(user["#lut-note"]).to_be_visible()
    assert user.download("Download LUT").read_text() == plain


def test_metadata_is_kept_only_when_asked(user):
    (exif := Image.Exif())[0x013B] = "Ann"
    user.open(save(photo(), "a.jpg", exif=exif))
    for wanted in (None, "Ann"):
        user.control("output", "Keep date, author").set_checked(bool(wanted))
        with Image.open(user.download()) as result:
            assert result.getexif().get(0x013B) == wanted
