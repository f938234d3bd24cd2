"""The work survives what a user does, messages last as long as they hold, and phones fit."""

from pathlib import Path

import pytest
from browsing import User, fast, running, until
from playwright.sync_api import expect
from samples import PAINTING, error, load, photo, save, video

from underpaint import style_names
from underpaint.studio import sessions
from underpaint.studio.jobs import Job

OWN = photo(name="astronaut")


def test_a_reload_or_going_back_keeps_styles_settings_mask_and_picture(user, served):
    user.open(photo())
    user.add_style(OWN)
    user.control("adjust", "Strength").fill("60")
    user.draw(0.25)
    before = user.preview()
    user.reload()
    assert user.sees(before)
    user.page.goto(served.url + "icon.svg")
    user.page.go_back()
    assert user.sees(before)
    assert user.download().name == "cup-own.png"


def test_the_browser_stores_only_a_token_and_the_server_no_passphrase(user, served):
    user.open(photo(160, 128))
    user.control("output", "Reversible").check()
    user.control("output", "Lock with").check()
    for field in ("#passphrase", "#repeat"):
        user[field].fill("swordfish")
    user.download()
    (token,) = user.page.evaluate("Object.values({ ...localStorage, ...sessionStorage })")
    until(lambda: '"isSaved":true' in served.studio.sessions.state(token))
    assert "swordfish" not in served.studio.sessions.state(token)
    assert token.replace("-", "").isdigit()


def test_a_tab_that_leaves_takes_its_files_along_but_not_another_tab_s(user, served, monkeypatch):
    monkeypatch.setattr(sessions, "GRACE", 0)
    user.open(photo())
    user.add_style(OWN)

    def holders():
        served.studio.sessions.sweep()
        ids = set(served.studio.shelf.items)
        return sum(len(x.report.files & ids) == 2 for x in [*served.studio.sessions.open.values()])

    until(holders)
    with user.page.expect_popup() as coming:  # it gets a copy of the tab's storage
        user.page.evaluate("window.open(location.href) && 0")
    expect(coming.value.locator("#source-name")).to_contain_text("cup.png")
    until(lambda: holders() == 2)

    def leave(page, others):
        page.goto(served.url + "icon.svg")
        until(lambda: holders() == others)
        return len(list(served.studio.shelf.folder.iterdir()))

    assert [leave(coming.value, 1), leave(user.page, 0)] == [2, 0]


def test_a_style_can_be_removed_or_kept_for_later_runs(user, served):
    user.add_style(OWN, "gone")
    user.press("Remove gone")
    expect(user.button("gone")).to_have_count(0)
    until(lambda: not served.studio.shelf.items)

    user.add_style(OWN, "mine")
    assert not list(served.studio.gallery.folder.iterdir())
    user.press("Keep in the gallery")
    expect(user.button("Keep in the gallery")).to_be_hidden()
    later = User(user.page.context.new_page(), served.url)
    later.press("mine")
    later.open(photo())
    assert later.sees(fast(served.studio.gallery.folder / "mine.style").paint(photo()))
    user.press("Remove mine")
    until(lambda: not list(served.studio.gallery.folder.iterdir()))


def test_what_belongs_to_one_picture_does_not_pass_to_the_next(user):
    user.open(photo(), "first.png")
    user.draw(0.5)
    user.control("output", "Longer side").fill("0")
    user.press("Download")
    expect(user["#save-error"]).to_contain_text("whole number")
    user.open(photo())
    expect(user["#save-error"]).to_be_hidden()
    assert error(load(user.download()), fast().paint(photo())) < 0.5


def test_a_ninth_style_is_refused_in_plain_words_and_the_mix_still_paints(user):
    user.open(photo())
    user.control("style", "Mix several").check()
    files = [save(photo(40 + i, 40), f"{i}.png") for i in range(9)]
    user["#style-file"].set_input_files(files)
    expect(user["#style-error"]).to_have_text("At most 8 styles can be mixed.")
    assert user.sees(fast(["starry-night", *files[:7]]).paint(photo()))


def test_a_bad_file_is_explained_and_loses_nothing(user):
    user.open(photo())
    Path("cut.jpg").write_bytes(PAINTING.read_bytes()[:3000])
    Path("huge.jpg").write_bytes(bytes(3_000_001))
    user.drop("cut.jpg")
    expect(user["#stage-error"]).to_have_text("cut.jpg: Damaged or cut short.")
    user["#style-file"].set_input_files("huge.jpg")
    expect(user["#style-error"]).to_have_text("huge.jpg: This is over the limit of 3 MB.")
    assert error(load(user.download()), fast().paint(photo())) < 0.5


def test_after_a_restart_what_is_lost_is_named_and_can_be_added_again(page, tmp_path):
    with running(tmp_path) as first:
        user, port = User(page, first.url), first.listener.getsockname()[1]
        user.open(photo())
        user.add_style(OWN)
        user.control("adjust", "Strength").fill("60")
        user.press("Camera")
        user["#frame[data-shows=live]"].wait_for()
    expect(user["#stage-error"]).to_contain_text("does not answer")
    expect(user.button("Camera")).to_have_attribute("aria-pressed", "false")
    with running(tmp_path, port):
        expect(user["#stage-error"]).to_contain_text("no longer has cup.png and own.")
        expect(user[".tile.lost"]).to_contain_text("Lost: own")
        expect(user.button("Download")).to_be_disabled()
        user.open(photo())
        user.add_style(OWN)
        assert user.sees(fast(OWN, strength=0.6).paint(photo()))
        expect(user[".tile"]).to_have_count(len(style_names()) + 1)


def test_a_hostile_name_stays_text(user, served):
    name = "../<img src=x id=sprung onerror=alert(1)>\"'.png"
    user.drop(save(photo(), "a.png"), name=name)
    user.drop("a.png", "#tiles", name)
    expect(user["#source-name"]).to_contain_text(name)
    expect(user[".tile .name"].first).to_have_text(name[:-4])
    user.download()
    user.drop(Path(__file__), name=name)
    expect(user["#stage-error"]).to_contain_text(name)
    assert user["#sprung"].count() == 0


@pytest.mark.parametrize("size", [(390, 740), (320, 568), (740, 360)])
def test_on_a_phone_the_picture_the_chosen_style_and_the_progress_are_in_sight(user, hold, size):
    def fits():
        found = user.page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]")
        return tuple(found) == size

    user[".pick"].last.click()
    user.page.set_viewport_size({"width": size[0], "height": size[1]})
    user.open(video("a" * 200 + ".mp4"))
    expect(user[".pick[aria-pressed=true]"]).to_be_in_viewport(ratio=0.5)
    _, free = hold(Job, "_work")
    user.press("Paint the video")
    for selector in ("progress", ".result .remove", "#frame", "#track"):
        expect(user[selector]).to_be_in_viewport(ratio=0.95)
    assert fits()
    free.set()
    expect(user["#result"]).to_be_in_viewport(ratio=0.95)
    assert fits()
    user.open(photo())
    user.tab("mask")
    assert user["#ink"].bounding_box()["width"] >= 300
    user.press("Camera")
    expect(user.button("Take photo")).to_be_in_viewport(ratio=0.95)
    assert fits()


def test_every_control_has_a_name(user):
    user.open(photo())
    user.control("style", "Mix several").check()
    user.add_style(OWN)
    user.download()
    unnamed = """(all) => all.filter((x) => !(x.ariaLabel || x.labels[0]?.textContent.trim()
        || (x.matches("button") && x.textContent))).map((x) => x.outerHTML)"""
    assert user["input, select, button, progress"].evaluate_all(unnamed) == []
